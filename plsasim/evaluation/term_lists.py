"""Topics as lists of terms, and the terms of a reference corpus that those stand for."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeGuard

from plsasim._base.checks import check_strings
from plsasim.evaluation.cooccurrence import Words
from plsasim.phrases.written import parse_phrases
from plsasim.text.corpus import Corpus

if TYPE_CHECKING:
    from plsasim.topics.model import TopicModel

_SHAPE = "a TopicModel or a list of lists of terms, such as [['cat', 'dog'], ['bank', 'loan']]"


def is_model(topics: Any) -> TypeGuard["TopicModel"]:
    return hasattr(topics, "top_columns")  # isinstance would import scikit-learn for plain lists


def check_term_lists(topics: Any) -> list[list[str]]:
    if isinstance(topics, str | bytes | Mapping) or not isinstance(topics, Iterable):
        raise TypeError(f"topics must be {_SHAPE}, not a {type(topics).__name__}")
    lists = []
    for number, topic in enumerate(topics):
        if isinstance(topic, str):
            raise TypeError(f"topics must be {_SHAPE}, but topic {number} is the string {topic!r}")
        lists.append(list(check_strings(f"topic {number}", topic)))
        if not lists[-1]:
            raise ValueError(f"topic {number} has no terms")
    if not lists:
        raise ValueError("there are no topics")
    return lists


def term_lists(topics: Any, top: int | None, distinct: bool) -> list[list[str]]:
    """The first `top` terms of each topic: a model's lemmas, or a list's own entries."""
    if not is_model(topics):
        return [topic[:top] for topic in check_term_lists(topics)]
    terms = topics.terms_
    columns = topics.top_columns(top or len(terms), distinct=distinct)
    return [[terms[column] for column in row] for row in columns]


def dissimilar(entries: Iterable[str], words: Mapping[str, Words]) -> Iterator[str]:
    """Go down a ranking, passing over each term that shares a word with one already taken."""
    taken: set[str] = set()
    for entry in entries:
        own = {word for term in words[entry] for word in term.split()}
        if taken.isdisjoint(own):
            taken |= own
            yield entry


def dissimilar_terms(model: "TopicModel", top: int) -> list[list[str]]:
    depth = 4 * top
    while True:
        rankings = term_lists(model, depth, distinct=False)
        words: dict[str, Words] = {term: (term,) for ranking in rankings for term in ranking}
        chosen = [list(islice(dissimilar(ranking, words), top)) for ranking in rankings]
        if min(map(len, chosen)) == top or depth >= len(model.terms_):
            return chosen
        depth *= 4


def match_terms(entries: Collection[str], corpus: Corpus) -> dict[str, Words]:
    """An entry that is not made of the corpus's own terms is read as written text."""
    matched = {entry: words for entry in entries if (words := _as_terms(entry, corpus))}
    written = [entry for entry in entries if entry not in matched]
    parsed = parse_phrases([entry.replace("_", " ") for entry in written], corpus)
    return matched | {e: words or (e,) for e, words in zip(written, parsed, strict=True)}


def _as_terms(entry: str, corpus: Corpus) -> Words | None:
    def are_terms(words: Sequence[str]) -> bool:
        numbers = map(corpus.lexicon.term_numbers.get, words)
        return all(number is not None and corpus.term_counts[number] for number in numbers)

    words = entry.replace("_", " ").split()
    ways = [entry], ["_".join(words)], entry.split(), words
    if corpus.mergers:  # the phrase may be merged in some places and not in others
        ways = entry.split(), *ways
    return next((tuple(way) for way in ways if way and are_terms(way)), None)
