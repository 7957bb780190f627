"""Russian: the OpenCorpora dictionary of pymorphy3, with agreement to settle ambiguous words."""

from pathlib import Path

from plsasim.text.languages import english
from plsasim.text.languages.interface import Language
from plsasim.text.languages.russian.inflection import nominative_phrase
from plsasim.text.languages.russian.tagger import RussianTagger

__all__ = ["LANGUAGE", "RussianTagger", "nominative_phrase"]

LANGUAGE = Language(
    code="ru",
    tagger=RussianTagger,
    # Model-labelled: function words, and reporting and discourse words that carry no topic.
    # English ones too, for the tweets and quotations that Russian news embeds.
    stop_words=english.LANGUAGE.stop_words.union(
        Path(__file__).with_name("stop_words.txt").read_text("utf-8").split()
    ),
    patterns=("ADJ NOUN", "NOUN NOUN:gen", "PROPN:nom PROPN:nom"),
    snowball="russian",
    nominative=nominative_phrase,
)
