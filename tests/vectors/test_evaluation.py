import numpy as np
import pytest

import plsasim as ps

PAIRS = "cat\tdog\t9.5\ncat\tcar\t2.5\nDog\tcar\t3.0\ncat\temu\t5.0\n"
ANIMALS = ps.WordVectors.from_arrays(["cat", "dog", "car"], [[1, 0], [1, 0.3], [0, 1]])


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "test").write_bytes(text.encode())
        return tmp_path / "test"

    return write


@pytest.mark.parametrize(("among", "case_sensitive"), [(999, False), (50, False), (999, True)])
def test_scores_are_those_of_gensim(file, among, case_sensitive):
    random = np.random.default_rng(0)
    grid = [(i, j) for i in range(12) for j in range(5)]
    words = [f"w{i}x{j}" for i, j in grid] + [f"W{i}x{j}" for i, j in grid[::3]]
    stems, endings = random.standard_normal((2, 12, 16))
    rows = np.array([stems[i] + endings[j] for i, j in grid + grid[::3]])
    rows += random.standard_normal(rows.shape) * 0.6
    ours = ps.WordVectors.from_arrays(words, rows)
    peer = pytest.importorskip("gensim.models").KeyedVectors(16)
    peer.add_vectors(words, ours.vectors_)
    options = {"among": among, "case_sensitive": case_sensitive}
    peer_options = {"restrict_vocab": among, "case_insensitive": not case_sensitive}

    picks = (random.choice([*words, "emu"], 2, replace=False) for _ in range(200))
    pairs = (f"{a}\t{b}\t{random.integers(9)}\n" for a, b in picks if a.lower() != b.lower())
    score = ours.evaluate_similarity(path := file("".join(pairs)), **options)
    pearson, spearman, unknown = peer.evaluate_word_pairs(path, **peer_options)
    assert (score.pearson, score.spearman, score.coverage) == pytest.approx(
        (pearson[0], spearman[0], 1 - unknown / 100), abs=1e-5
    )

    lines = []
    for j in 1, 2, 3:
        picks = (random.choice(13, 2, replace=False) for _ in range(80))
        lines += [f": ending {j}", *(f"W{a}x0 w{a}x{j} w{b}x0 w{b}x{j}" for a, b in picks)]
    score = ours.evaluate_analogies(path := file("\n".join(lines)), **options)
    accuracy, sections = peer.evaluate_word_analogies(path, **peer_options)
    assert 0.2 < score.accuracy == accuracy < 1
    assert score.n_known < score.n_questions == 240
    assert [(name, *part[:2]) for name, part in score.sections.items()] == [
        (s["section"], len(s["correct"]), len(s["correct"] + s["incorrect"])) for s in sections[:-1]
    ]


@pytest.mark.parametrize(
    "text",
    [
        PAIRS,
        "\ufeff# ratings\r\n" + PAIRS.replace("\n", "\r\n"),
        "word1,word2,sim\n" + PAIRS.replace("\t", ","),
        PAIRS.replace("\t", ";").replace(".", ","),
        PAIRS.replace("\t", " ").replace(".", ",") + "\n\n",
        "word1\tword2\tPOS\tSimLex\tconc\n"
        + "".join(f"{a}\t{b}\tN\t{x}\t1\n" for a, b, x in map(str.split, PAIRS.splitlines())),
    ],
)
def test_rated_pairs_in_other_layouts(file, text):
    score = ANIMALS.evaluate_similarity(file(text))
    assert score.spearman == pytest.approx(1)
    assert (score.n_known, score.n_pairs, score.coverage) == (3, 4, 0.75)


def test_a_first_pair_without_a_rating_is_not_dropped_in_silence(file):
    with pytest.warns(UserWarning, match="line 1 has no rating"):
        assert ANIMALS.evaluate_similarity(file("dog cat n/a\n" + PAIRS)).n_pairs == 4


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("similarity", PAIRS + "cat\tdog\n", "line 5: expected two words and a rating"),
        ("similarity", "a,b,1,7\nc,d,,7\n", "line 2: expected two words and a rating"),
        ("similarity", "a,b,1\nTotal,,1\n", "line 2: expected two words and a rating"),
        ("similarity", "a b c d\n", "no line of two words and a rating"),
        ("similarity", "кот пёс 9\ncat dog 3\n", "1 of the 2 pairs"),
        ("similarity", "cat car 3\ncat dog 3\n", "two that differ"),
        ("analogies", ": pets\ncat dog car\n", "line 2: expected four words"),
        ("analogies", "cat dog car emu\n", "none of the 1 questions"),
        ("analogies", "", "no line of four words"),
    ],
)
def test_unusable_tests_are_refused(file, kind, text, message):
    with pytest.raises(ValueError, match=message):
        getattr(ANIMALS, f"evaluate_{kind}")(file(text))
