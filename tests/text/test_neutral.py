import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem.snowball import SnowballStemmer

from plsasim.text.languages.interface import TAGS
from plsasim.text.languages.neutral import function_words, language, resolve_code
from plsasim.text.languages.neutral.codes import CODES, NAMES
from tests.text.batches import batch


def analyse(words):
    forms, tokens, offsets = batch([words])
    tagger = language("und").tagger()
    readings = tagger.read(words, tagger.tag(forms, tokens, offsets, 1))
    return readings.lemmas, [TAGS[tag] for tag in readings.tags], readings.flags


def test_words_are_lower_cased_and_never_given_a_part_of_speech():
    lemmas, tags, flags = analyse(
        ["Häuser", "İzmir", "हिन्दी", "B2B", "3,5", "!", "\n", "\U00018410"]
    )
    assert lemmas == ["häuser", "izmir", "हिन्दी", "b2b", "3,5", "!", "\n", "\U00018410"]
    assert tags == ["X", "X", "X", "X", "NUM", "PUNCT", "PUNCT", "X"]
    assert not np.any(flags)


@given(st.lists(st.text()))
def test_any_strings_get_one_reading_each(words):
    lemmas, tags, _ = analyse(words)
    assert len(lemmas) == len(words)
    assert set(tags) <= {"X", "NUM", "PUNCT"}


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("de", "de"), ("German", "de"), ("pt-BR", "pt"), ("EN", "en"), (" russian ", "ru"),
        ("ru_RU.UTF-8", "ru"), ("zh-Hans-CN", "zh"), ("nb", "no"), ("sw", "sw"), ("other", "und"),
        ("neutral", "und"), ("und", "und"), ("Русский", "ru"), ("deu", "de"), ("ger", "de"),
        ("eng", "en"), ("rus_Cyrl", "ru"),
    ],
)  # fmt: skip
def test_resolve_code(name, code):
    assert resolve_code(name) == code


def test_another_code_of_three_letters_is_neutral():
    with pytest.warns(UserWarning, match="no stop words or stems for the language 'grc'"):
        assert resolve_code("grc") == "und"


@pytest.mark.parametrize("name", ["", "xx", "klingon", "en-", "de-nonsense", "englsh"])
def test_nonsense_is_refused(name):
    with pytest.raises(ValueError, match="unknown language"):
        resolve_code(name)


def test_a_language_must_be_a_string():
    with pytest.raises(TypeError, match="string"):
        resolve_code(None)


def test_every_snowball_language_has_its_stemmer_and_stop_words():
    stemmed = {language(code).snowball: language(code) for code in CODES}
    assert stemmed.keys() - {None} == set(SnowballStemmer.languages) - {"porter"}
    assert all(len(found.stop_words) > 50 for name, found in stemmed.items() if name)


def test_a_language_without_resources_still_works():
    swahili = language("sw")
    assert (swahili.stop_words, swahili.snowball, swahili.patterns) == (set(), None, ("X X",))
    assert language("sw") is swahili


def test_lists_are_lower_case_and_of_known_languages():
    assert function_words().keys() <= NAMES.keys() <= CODES
    assert all(word == word.lower() for words in function_words().values() for word in words)
