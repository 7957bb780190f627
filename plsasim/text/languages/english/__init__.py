"""English: a tagger and lemmatiser trained on the English Web Treebank and WordNet (see NOTICE)."""

from pathlib import Path

from plsasim.text.languages.english.names import NameTagger
from plsasim.text.languages.english.tagger import EnglishTagger, is_known
from plsasim.text.languages.interface import Language

__all__ = ["LANGUAGE", "EnglishTagger", "is_known"]

LANGUAGE = Language(
    code="en",
    tagger=NameTagger,
    # Model-labelled: function words, and verbs and adverbs that carry no topic in any field.
    stop_words=frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split()),
    patterns=("NOUN NOUN", "ADJ NOUN", "NOUN of NOUN"),
    snowball="english",
    first_tagger=EnglishTagger,
)
