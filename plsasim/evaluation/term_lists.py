"""Topics as lists of terms, whether they come from a model or from another library."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeGuard

from plsasim._base.checks import check_strings
from plsasim.evaluation.cooccurrence import Words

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
