"""Looking at what the pipeline makes of one text."""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

from plsasim._base.checks import check_strings
from plsasim.text.analyzer import Analyzer
from plsasim.text.encoding import encode
from plsasim.text.languages.interface import GENITIVE, TAGS


class Token(NamedTuple):
    """A word or a mark as written, with its lemma and its Universal Dependencies tag."""

    text: str
    lemma: str
    pos: str
    genitive: bool = False


def analyze(text_or_words: str | Iterable[str], language: str = "auto") -> list[Token]:
    """Tag and lemmatise a raw text, or a list of words, which gives one token a word."""
    words = None
    if not isinstance(text_or_words, str):
        words = list(check_strings("text_or_words", text_or_words))
    document = str(text_or_words) if words is None else words
    _, lexicon, tokens, _, _ = encode([document], Analyzer(language), n_threads=1)
    columns = lexicon.forms, lexicon.lemmas, lexicon.tags.tolist(), lexicon.flags.tolist()
    table = [
        Token(form, lemma, TAGS[tag], bool(flags & GENITIVE))
        for form, lemma, tag, flags in zip(*columns, strict=True)
    ]
    found = [table[token] for token in tokens.tolist()]
    if words is None:
        return [token for token in found if token.text != "\n"]
    return [token._replace(text=word) for token, word in zip(found, words, strict=True)]


def split_words(text: str, analyzer: Analyzer) -> list[str]:
    """The written forms of a text's tokens."""
    tokenizer, tokens = analyzer.tokenizer(), array("i")
    tokenizer.split(" ".join(text.split()), tokens)
    return [tokenizer.forms[token] for token in tokens]
