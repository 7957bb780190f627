import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import plsasim as ps
from plsasim.evaluation.cooccurrence import WHOLE_DOCUMENT, Occurrences

TERMS = [("a",), ("b",), ("c",), ("a", "b"), ("a", "b", "c"), ("a", "a"), ("z",)]


def slow_counts(documents, width, forgetful):
    windows = []
    for words in documents:
        at = [{t for t in TERMS if tuple(words[i : i + len(t)]) == t} for i in range(len(words))]
        windows.append(set().union(*at[:width]))
        for start in range(1, len(words) - width + 1):
            inside = at[start : start + width]
            left = windows[-1] - at[start - 1] if forgetful else set().union(*inside)
            windows.append(left | inside[-1])
    joint = [[sum(a in w and b in w for w in windows) for b in TERMS] for a in TERMS]
    return joint, len(windows)


@given(
    st.lists(st.lists(st.sampled_from("abcd"), max_size=30), min_size=1, max_size=6).filter(any),
    st.sampled_from([2, 3, 5, 10, WHOLE_DOCUMENT]),
    st.booleans(),
    st.sampled_from([1, 2]),
)
def test_counts_match_a_window_slid_by_hand(documents, width, forgetful, n_threads):
    found = Occurrences(TERMS, ps.Corpus.from_tokens(documents), n_threads)
    (joint,), total = found.joint_counts([range(len(TERMS))], width, forgetful)
    assert (joint.tolist(), total) == slow_counts(documents, width, forgetful)


def test_windows_slide_over_kept_tokens_and_dropped_words_still_count():
    corpus = ps.Corpus.from_texts(["The cat and all of the dogs, with a fox, and the"], "en")
    found = Occurrences([("cat",), ("dog",), ("fox",), ("the",)], corpus, 1)
    (joint,), total = found.joint_counts([range(4)], 2, False)
    assert total == 2
    assert np.array_equal(joint, [[1, 1, 0, 1], [1, 2, 1, 2], [0, 1, 1, 1], [1, 2, 1, 2]])
