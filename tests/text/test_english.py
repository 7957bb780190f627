"""The English tagger and lemmatiser, as shipped."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plsasim.text.languages.english import LANGUAGE, EnglishTagger, is_known
from plsasim.text.languages.english.features import CODE_IDS, CODES
from scripts.treebank import annotate, encode, lemma_accuracy, phrase_f1, read_conllu

TEXT = (
    "The central bank raised interest rates on Monday . \n Neural Models of Word Order \n "
    'She said : " We saw the low-cost saw , and left ! " Did n\'t they ? THE DOGS BARK'
)
PROSE = TEXT.split(" ")
any_text = st.text(st.characters(exclude_categories=()), max_size=12)
documents = st.lists(st.lists(st.sampled_from(PROSE) | any_text, max_size=25), max_size=6)


def analyse(text):
    return annotate(EnglishTagger(), [text.split(" ")])[0]


def lemma(form, code):
    return EnglishTagger().read([form], np.array([CODE_IDS[code]], np.uint8)).lemmas[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw the saw .", "we/PRON see/VERB the/DET saw/NOUN ./PUNCT"),
        ("They left the leaves .", "they/PRON leave/VERB the/DET leaf/NOUN ./PUNCT"),
        ("I ca n't go", "i/PRON can/AUX not/PART go/VERB"),
        ("i cant wait", "i/PRON cant/AUX wait/VERB"),
        ("We fine-tuned long-term plans", "we/PRON fine-tune/VERB long-term/ADJ plan/NOUN"),
        ("PRICES ROSE IN TEXAS", "price/NOUN rise/VERB in/ADP TEXAS/PROPN"),
        ("Learning Rules for Noisy Texts", "learn/VERB rule/NOUN for/ADP noisy/ADJ text/NOUN"),
        ("The zorbles were glimped", "the/DET zorble/NOUN be/AUX glimp/VERB"),
        ("by the Secretary-General \n", "by/ADP the/DET Secretary-General/PROPN \n/PUNCT"),
    ],
)
def test_sentences(text, expected):
    assert " ".join(f"{word.lemma}/{word.tag}" for word in analyse(text)) == expected


@pytest.mark.parametrize(
    ("code", "pairs"),
    [
        (
            "NOUN:plural",
            "embeddings>embedding corpora>corpus crises>crisis biases>bias women>woman",
        ),
        ("NOUN:plural", "sub-tasks>sub-task COUNTRIES>country movies>movie amenities>amenity"),
        ("NOUN:plural", "data media news physics species 1990s alt.pets.cats"),
        ("NOUN", "datasets>dataset bias virus analysis opera hoodia CMOS>cmos"),
        ("PROPN:plural", "Nations>Nation Models>Model STUDIES>STUDY Texas Wales Angeles Paris"),
        ("PROPN", "LSTMs>LSTM Texas Gates SunOS"),
        ("VERB:past", "found>find hoped>hope hopped>hop modelled>model pretrained>pretrain need"),
        ("VERB:ing", "dying>die singing>sing tokenizing>tokenize bring"),
        ("VERB", "found saw"),
        ("ADJ:comparative", "better>good bigger>big happier>happy neither"),
    ],
)
def test_lemmas(code, pairs):
    expected = {pair.split(">")[0]: pair.split(">")[-1] for pair in pairs.split()}
    assert {form: lemma(form, code) for form in expected} == expected


@given(any_text | st.text("aegimnsS-'İ", max_size=7), st.sampled_from(CODES))
def test_any_string_has_a_lemma(form, code):
    assert bool(lemma(form, code)) == bool(form)


@pytest.mark.parametrize("form", ["\U00018410", "\ud800", "मानक", "中文", "", "\0", "x" * 10**4])
def test_what_cannot_be_analysed_comes_back_unchanged(form):
    assert analyse(f"the {form} fell")[1].lemma == form


@pytest.mark.parametrize("mark", ["^^^", "\\", "'", "😀", ">>>>", "―"])
def test_marks_are_never_words(mark):
    for text in (f"the big {mark} of it", f"we will {mark} the plan"):
        assert analyse(text)[2].tag in ("PUNCT", "SYM", "PART", "CCONJ", "ADP")


@given(documents)
def test_documents_are_independent_of_each_other_and_of_batches(documents):
    forms, tokens, offsets = encode(documents)
    together = EnglishTagger().tag(forms, tokens, offsets, 1)
    growing = EnglishTagger()
    for start, stop in pairwise(offsets):
        so_far = forms[: tokens[:stop].max(initial=-1) + 1]
        alone = growing.tag(so_far, tokens[start:stop], np.array([0, stop - start]), 1)
        assert alone.tolist() == together[start:stop].tolist()


def test_threads_do_not_change_the_codes():
    batch = encode([np.random.default_rng(0).choice(PROSE, 30_000).tolist()])
    with ThreadPoolExecutor(3) as pool:
        one, *others = pool.map(lambda n: EnglishTagger().tag(*batch, n), (1, 2, 8))
    assert all(np.array_equal(one, other) for other in others)


def test_bad_arguments_are_refused():
    offsets = np.array([0, 1])
    for token in (-1, 1):
        with pytest.raises(ValueError, match="positions among the 1 forms"):
            EnglishTagger().tag(["a"], np.array([token], np.int32), offsets, 1)
    with pytest.raises(TypeError, match="must be a string"):
        EnglishTagger().tag([None], np.zeros(1, np.int32), offsets, 1)
    with pytest.raises(ValueError, match="one code"):
        EnglishTagger().read(["a", "b"], np.zeros(1, np.uint8))


def test_is_known():
    assert is_known(["the", "BANKS", "Photosynthesis", "n't", np.str_("ran")]).all()
    assert not is_known(["und", "gobierno", "банк", ".", "12", ""]).any()
    assert is_known([]).shape == (0,)


def test_stop_words_leave_the_terms_of_any_field():
    assert {"the", "say", "use", "really", "etc"} <= LANGUAGE.stop_words
    assert not {"system", "interest", "bill", "state", "work", "new", "us"} & LANGUAGE.stop_words
    assert all(word == word.lower() for word in LANGUAGE.stop_words)


def test_accuracy_on_the_treebank(data_file):
    gold = [sentence.words for sentence in read_conllu(data_file("en_ewt_test.conllu.xz"))]
    found = annotate(EnglishTagger(), [[word.form for word in words] for words in gold])
    assert phrase_f1(gold, found, LANGUAGE.patterns) > 95
    assert phrase_f1(gold, found, LANGUAGE.patterns, strict=True) > 93
    assert lemma_accuracy(gold, found) > 93.5
