"""A collection of known texts that answers: which of these is this one?"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.checks import check_integer, check_number, is_missing
from plsasim._base.labels import Label
from plsasim._base.runtime.threads import resolve_threads
from plsasim._base.storage.file_format import (
    State,
    Storable,
    expect,
    stored,
    stored_strings,
    stored_weights,
)
from plsasim.matching.messages import messages_of
from plsasim.matching.paraphrases.batch import Batch, Encoder
from plsasim.matching.paraphrases.candidates import Candidates
from plsasim.matching.paraphrases.pairs import copies_in
from plsasim.text.inputs import each_document

if TYPE_CHECKING:
    from plsasim.matching.paraphrases.model import ParaphraseModel

QUERIES_A_CALL = 2048
MORE_LIKELY = 0.5  # than not
_KEPT = ("texts", "ids", "n_candidates", "threshold", "_model", "_embeddings")


class Match(NamedTuple):
    position: int
    text: str
    score: float
    id: Label | None  # as given to the index, or else the position


class ParaphraseIndex(Storable):
    """Known texts, read once. Make one with `ParaphraseModel.index`. Threads may share it.

    Attributes
    ----------
    texts, ids : list
    threshold : float
        The lowest score that `match` accepts. It starts as the model's.
    """

    def __init__(
        self, model: "ParaphraseModel", texts: list[str], ids: Any, n_candidates: int
    ) -> None:
        if not any(map(str.strip, texts)):
            raise ValueError("there is no text to index")
        self.texts = texts
        self.ids = None if ids is None else _check_ids(ids, len(texts))
        self.n_candidates = check_integer("n_candidates", n_candidates, 1)
        self.threshold = model._threshold(None)
        self._model = model
        self._embeddings: NDArray[np.float32] | None = None
        self._prepare()

    def _prepare(self) -> None:
        self._scorer = self._model._scorer()
        texts, self._copies = copies_in(self.texts)  # or copies would crowd other candidates out
        firsts = [positions[0] for positions in self._copies]
        saved = None if self._embeddings is None else self._embeddings[firsts]
        batch = Batch(texts, self._scorer.extras, saved)
        self._known = self._scorer.read(batch)
        self._candidates = Candidates(batch, self._scorer.n_threads)
        if saved is None and (vectors := batch.embeddings) is not None:
            self._embeddings = np.zeros((len(self), vectors.shape[1]), np.float32)
            self._embeddings[firsts] = vectors

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<ParaphraseIndex of {len(self):,} texts>"

    def set_threads(self, n_threads: int | None) -> None:
        """For `search_all`. None means the usable cores."""
        resolve_threads(n_threads)
        self._model.set_params(n_threads=n_threads)

    def match(self, query: str) -> Match | None:
        """The known text that means the same as `query`, or None if none reaches the threshold."""
        found = self.search(query, 1)
        return found[0] if found and found[0].score >= self.threshold else None

    def search(self, query: str, k: int = 5) -> list[Match]:
        """Up to `k` known texts, best first, whether or not they reach the threshold.

        A query that shares no word with them gets none, unless one is near in meaning or scores
        0.5 or more.
        """
        if not isinstance(query, str):
            raise TypeError(f"query must be a string, not {query!r:.80}; for many, use search_all")
        return self.search_all([query], k)[0]

    def search_all(self, queries: Iterable[str], k: int = 5) -> list[list[Match]]:
        """`search` for each query: the same lists, sooner."""
        texts, k = messages_of(queries), check_integer("k", k, 1)
        parts = (texts[i : i + QUERIES_A_CALL] for i in range(0, len(texts), QUERIES_A_CALL))
        return [matches for part in parts for matches in self._search(part, k)]

    def _search(self, queries: list[str], k: int) -> list[list[Match]]:
        # Decided anew, since the process may have forked.
        scorer = replace(self._scorer, n_threads=resolve_threads(self._model.n_threads))
        dim = None if self._embeddings is None else self._embeddings.shape[1]
        batch = Batch(queries, scorer.extras._replace(encoder_dim=dim))
        reading, width = scorer.read(batch), max(k, self.n_candidates)
        near: NDArray[Any]
        if width >= len(self._copies):
            near = np.tile(np.arange(len(self._copies)), (len(queries), 1))
        else:
            near = np.sort(self._candidates.nearest(batch, width, scorer.n_threads))
            near[:, 1:][near[:, 1:] == near[:, :-1]] = -1
        real = (near >= 0) & (reading.marks[:, None] != 0)
        rows, scores = real.nonzero()[0].astype(np.int64), np.full(near.shape, -1.0)
        scores[real] = scorer.score_rows(reading, rows, self._known, near[real].astype(np.int64))
        if (is_unlike := scores.max(axis=1) < min(MORE_LIKELY, self.threshold)).any():
            scores[is_unlike & ~self._candidates.are_related(batch)] = -1
        best = np.arange(len(queries))[:, None], np.lexsort([near, -scores])[:, :k]
        found = zip(near[best].tolist(), scores[best].tolist(), strict=True)
        return [list(islice(self._matches(*each), k)) for each in found]

    def _matches(self, rows: list[int], scores: list[float]) -> Iterator[Match]:
        for row, score in zip(rows, scores, strict=True):
            for i in self._copies[row] if score >= 0 else ():
                yield Match(i, self.texts[i], score, self.ids[i] if self.ids else i)

    def _use_encoder(self, encoder: Encoder | None) -> None:
        self._model._use_encoder(encoder)
        if encoder is not None:
            self._prepare()

    def __getstate__(self) -> dict[str, Any]:
        """The rest is worked out again."""
        return {name: getattr(self, name) for name in _KEPT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._prepare()

    def _state(self) -> State:
        return {name.lstrip("_"): value for name, value in self.__getstate__().items()}

    @classmethod
    def _restore(cls, state: State) -> "ParaphraseIndex":
        from plsasim.matching.paraphrases.model import ParaphraseModel

        model = stored(state, "model", ParaphraseModel)
        model.seeds = None  # only training reads them
        n_texts = len(stored_strings(state, "texts"))
        expect(any(map(str.strip, state["texts"])), "texts")
        expect((model.encoder is None) == (state["embeddings"] is None), "embeddings")
        if state["ids"] is not None:
            state["ids"] = _check_ids(state["ids"], n_texts)
        if state["embeddings"] is not None:
            expect(stored_weights(state, "embeddings", (n_texts, None), 1.001).size, "embeddings")
        check_integer("n_candidates", state["n_candidates"], 1)
        check_number("threshold", state["threshold"], 0, 1)
        index = cls.__new__(cls)
        vars(index).update({name: state[name.lstrip("_")] for name in _KEPT})
        if model.encoder is None:  # or else `_use_encoder` does it
            index._prepare()
        return index


def _check_ids(ids: Any, n_texts: int) -> list[Label | None]:
    given = each_document(ids, "ids", "a list of strings or numbers")
    values = (None if is_missing(value) else value for value in given)
    plain = [value.item() if isinstance(value, np.generic) else value for value in values]
    if len(plain) != n_texts:
        raise ValueError(f"there are {n_texts:,} texts but {len(plain):,} ids: give one id each")
    for value in plain:
        if not isinstance(value, Label | None):
            raise TypeError(f"ids must be strings or numbers, not {value!r:.80}")
    return plain
