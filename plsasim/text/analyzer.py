"""Every choice about how text becomes terms."""

from array import array
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields
from functools import lru_cache
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import (
    check_choice,
    check_flag,
    check_integer,
    check_number,
    check_strings,
)
from plsasim._base.storage.file_format import State, Storable, stored_array
from plsasim._kernels.numbering import either_in
from plsasim._kernels.tokenizer import Tokenizer, is_code, is_word, normalize_form
from plsasim.text.cleaning.dictionaries import unbreak
from plsasim.text.cleaning.repairs import FIRST_RULES, RULES, check_rules, stored_rules
from plsasim.text.languages.interface import TAG_IDS, TAGS, Readings, fold
from plsasim.text.languages.neutral import resolve_code
from plsasim.text.languages.registry import find_language
from plsasim.text.languages.stemming import STEMMERS, find_stemmer

CONTENT_WORDS = ("NOUN", "PROPN", "ADJ", "VERB", "ADV")
# What the caller supplied in place of raw text, if anything.
GIVEN = (None, "tokens", "tagged tokens", "spaCy")
_NAMES = ("Al", "IT", "May", "WHO", "ПО", "ПРО")  # spelt like stop words
_CODES = {"401k": "401(k)", "403b": "403(b)", "501c3": "501(c)(3)"}


@dataclass(frozen=True)
class Analyzer(Storable):
    """How raw text is turned into terms. Models keep theirs, and use it on new text.

    Parameters
    ----------
    language : "auto", or a code or name such as "en", "ru" or "German"
        "auto" decides for each document. English and Russian are tagged and lemmatised;
        any other language gets lower-cased Unicode words.
    stop_words : list of str
        Words to drop besides the built-in ones, matched by lemma or written form in any case.
        A noun goes in all its forms. An entry of several words bars that phrase.
    keep_terms : list of str
        Words to keep whatever their part of speech, the stop lists and the frequency limits say.
        An entry may be a handle, a hashtag or a code: "@nasa", "#MeToo", "24/7".
    default_stop_words : bool
        Whether the built-in stop lists apply.
    pos : list of str
        The Universal Dependencies parts of speech that become terms.
    lemmatize : bool, or list of parts of speech
    stemmer : "auto", None, "porter", "lancaster" or "snowball"
        Applied after `lemmatize`. "auto" is Snowball when `language` names a language other
        than English or Russian, and otherwise None.
    min_df, max_df : int (documents) or float (share of documents)
        Training leaves out words that are in fewer, or in more, documents. The default
        `max_df="auto"` leaves out the words that a large collection spreads evenly over
        most of its documents.
    mail : bool
        Remove quoted replies and signatures.
    keep_repeats : bool
        Keep boilerplate as terms, and train topics on every copy of a much-pasted text.
    """

    language: str = "auto"
    stop_words: Collection[str] = ()
    keep_terms: Collection[str] = ()
    default_stop_words: bool = True
    pos: Collection[str] = CONTENT_WORDS
    lemmatize: bool | Collection[str] = True
    stemmer: str | None = "auto"
    min_df: int | float = 1
    max_df: int | float | str = "auto"
    mail: bool = False
    keep_repeats: bool = False

    # The edition of the built-in rules. A saved analyzer keeps its own, and so its terms.
    rules: int = field(default=RULES, repr=False, compare=False, kw_only=True)

    # Set in the copy that a Corpus keeps, so that later text is treated as its own was.
    given: str | None = field(default=None, repr=False)
    main_language: str | None = field(default=None, repr=False, compare=False)
    boilerplate: NDArray[np.uint64] | None = field(default=None, repr=False, compare=False)
    repeated_lines: NDArray[np.uint64] | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        is_auto = str(self.language).lower() == "auto"
        tidied: dict[str, Any] = {
            "language": "auto" if is_auto else resolve_code(self.language),
            "stop_words": _words("stop_words", self.stop_words),
            "keep_terms": _words("keep_terms", self.keep_terms),
            "pos": _tags("pos", self.pos),
            "min_df": _frequency("min_df", self.min_df),
            "default_stop_words": check_flag("default_stop_words", self.default_stop_words),
            "mail": check_flag("mail", self.mail),
            "keep_repeats": check_flag("keep_repeats", self.keep_repeats),
            "rules": check_rules(self.rules),
        }
        check_lemmatize = _tags if isinstance(self.lemmatize, Iterable) else check_flag
        tidied["lemmatize"] = check_lemmatize("lemmatize", self.lemmatize)
        if self.max_df != "auto":
            tidied["max_df"] = _frequency("max_df", self.max_df)
        if self.main_language is not None:
            tidied["main_language"] = resolve_code(self.main_language)
        check_choice("stemmer", self.stemmer, ("auto", None, *STEMMERS))
        check_choice("given", self.given, GIVEN)
        for name, value in tidied.items():
            object.__setattr__(self, name, value)

    def terms_of(
        self, forms: list[str], readings: Readings, language: str, *, tagged: bool
    ) -> tuple[list[str], list[str], NDArray[np.bool_]]:
        """For analyses in one language: the lemmas that apply, the terms, and which are kept."""
        lemmas = readings.lemmas
        if self.lemmatize is not True:
            chosen = np.isin(readings.tags, [TAG_IDS[tag] for tag in self.lemmatize or ()])
            lemmas = [lemmas[i] if use else forms[i] for i, use in enumerate(chosen.tolist())]
        terms = fold(lemmas)
        spellings = fold(forms)
        base_forms = terms if lemmas is readings.lemmas else fold(readings.lemmas)

        def listed(words: frozenset[str]) -> NDArray[np.bool_]:
            return either_in(words, spellings, base_forms)

        kept = np.frombuffer(bytearray(map(is_word, forms)), bool)
        kept &= self._kept_tags.take(readings.tags) if tagged else readings.tags == TAG_IDS["X"]
        if self.repairs:
            for i in compress(range(len(forms)), map(is_code, forms)):
                lemmas[i], terms[i] = forms[i], _CODES.get(spellings[i], spellings[i])
                if tagged:  # the taggers take it for a number
                    readings.tags[i] = TAG_IDS["NOUN"]
                kept[i] = not tagged or "NOUN" in self.pos
        if self.default_stop_words:
            for i in (kept & listed(find_language(language).stop_words)).nonzero()[0].tolist():
                kept[i] = forms[i] in _NAMES and TAGS[readings.tags[i]] in ("NOUN", "PROPN")
        if self.stop_words or self.keep_terms:
            kept = kept & ~listed(_with_noun_lemmas(self.barred, language)) | listed(self.protected)
        if self.repairs and self.keep_terms:
            for i, spelling in enumerate(spellings):
                if spelling[:1] == "@" and spelling[1:] in self.protected and not kept[i]:
                    lemmas[i], terms[i], kept[i] = forms[i][1:], spelling[1:], True
        stemmer = self.stemmer
        if stemmer == "auto":
            is_stemmed = self.language != "auto" and not find_language(self.language).is_tagged
            stemmer = "snowball" if is_stemmed else None
        if stemmer:
            stem = find_stemmer(stemmer, language)
            for i in np.flatnonzero(kept).tolist():
                terms[i] = stem(terms[i])
        return lemmas, terms, kept

    def tokenizer(self) -> Tokenizer:
        if not self.repairs:
            return Tokenizer()
        return Tokenizer(True, self._marked, unbreak)  # a listed "24/7" stays whole

    @property
    def repairs(self) -> bool:
        return self.rules > FIRST_RULES

    @property
    def is_verbatim(self) -> bool:
        """Whether each token is a term exactly as the caller gave it."""
        return self.given in ("tokens", "tagged tokens")

    @property
    def term_options(self) -> tuple[Any, ...]:
        """Equal for two analyzers that spell their terms alike."""
        return self.lemmatize, None if self.stemmer == "auto" else self.stemmer

    @cached_property
    def barred(self) -> frozenset[str]:
        return frozenset(self.stop_words)

    @cached_property
    def protected(self) -> frozenset[str]:
        return frozenset(self.keep_terms)

    @cached_property
    def named(self) -> frozenset[str]:
        """The words that repairs must leave as they are, for the lists to find them."""
        return self.barred | self.protected

    @cached_property
    def _marked(self) -> frozenset[str]:
        def is_split(word: str) -> bool:
            tokenizer.split(word, tokens := array("i"))
            return len(tokens) > 1

        tokenizer = Tokenizer(True)
        marked = (word for word in self.named if not word.isalnum() and " " not in word)
        # A stop word such as "don't" or "etc." already finds its parts.
        return frozenset(w for w in marked if (w in self.protected or w[0] == "#") and is_split(w))

    @cached_property
    def _kept_tags(self) -> NDArray[np.bool_]:
        return np.isin(TAGS, list(self.pos))

    @classmethod
    def _restore(cls, state: State) -> "Analyzer":
        if not state["mail"] or state["repeated_lines"] is not None:  # an older file has none
            state.setdefault("boilerplate", np.zeros(0, np.uint64))
        for name in ("boilerplate", "repeated_lines"):
            if state.get(name) is not None:
                stored_array(state, name, np.uint64)
        state["rules"] = stored_rules(state)
        return cls(**state)


def choose_analyzer(analyzer: Analyzer | None, options: dict[str, Any]) -> Analyzer:
    """The analyzer for a call that takes either one, or its options as keywords."""
    if isinstance(analyzer, Analyzer) and not options:
        return analyzer
    known = [option.name for option in fields(Analyzer) if option.repr]
    if unknown := sorted(options.keys() - set(known)):
        raise TypeError(f"unknown option {unknown[0]!r}; the text options are {', '.join(known)}")
    if analyzer is None:
        return Analyzer(**options)
    if not isinstance(analyzer, Analyzer):
        raise TypeError(f"analyzer must be a plsasim.Analyzer, not {analyzer!r}")
    return Analyzer(**analyzer._state() | options)


@lru_cache(maxsize=16)
def _with_noun_lemmas(words: frozenset[str], language: str) -> frozenset[str]:
    """Topics show "results" and "болельщики", so that is how people ask to drop those terms."""
    if not words or not find_language(language).is_tagged:
        return words
    forms = ["the" if language == "en" else ",", *words]
    tagger = find_language(language).plain_tagger()
    tokens = np.zeros(2 * len(words), np.int32)  # each word after the first form, as a document
    tokens[1::2] = range(1, len(forms))
    codes = tagger.tag(forms, tokens, np.arange(0, len(tokens) + 1, 2, dtype=np.int64), 1)
    lemmas, tags, _ = tagger.read(forms[1:], codes[1::2].copy())
    return words.union(fold([lemmas[i] for i in np.flatnonzero(tags == TAG_IDS["NOUN"])]))


def _words(name: str, words: Collection[str] | None) -> tuple[str, ...]:
    if words is None:
        return ()
    tidy = [" ".join(normalize_form(word).split()) for word in check_strings(name, words)]
    return tuple(sorted(set(fold(tidy)) - {""}))


def _tags(name: str, tags: Any) -> tuple[str, ...]:
    if isinstance(tags, str):
        raise TypeError(f"{name} must list parts of speech, such as ['NOUN', 'ADJ'], not {tags!r}")
    tags = tuple(tag.upper() for tag in check_strings(name, tags))
    for tag in tags:
        check_choice(f"each entry of {name}", tag, TAGS)
    return tags


def _frequency(name: str, value: Any) -> int | float:
    if isinstance(value, Integral):
        return check_integer(name, value, 0)
    return check_number(f"{name}, as a share of the documents,", value, 0, 1)
