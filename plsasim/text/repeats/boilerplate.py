"""Setting boilerplate aside: its words stay in the corpus, and cease to be terms.

A token in boilerplate gets a twin of its analysis, which is not kept and has the flag SET_ASIDE.
So an excerpt still shows it, and a model that has learnt other boilerplate can bring it back.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from plsasim._base.runtime.workers import map_ahead
from plsasim._kernels.numbering import take
from plsasim._kernels.wording import find_passages, read_forms
from plsasim.text.languages.interface import fold
from plsasim.text.large.budget import Budget
from plsasim.text.large.ragged import Batch, Batches, RaggedWriter
from plsasim.text.lexicon import Lexicon
from plsasim.text.repeats.sample import places_in

if TYPE_CHECKING:
    from plsasim.text.analyzer import Analyzer
    from plsasim.text.corpus import Corpus

Keys = NDArray[np.uint64]  # of passages, sorted: see csrc/text/passages.pxd

NO_PASSAGES: Keys = np.zeros(0, np.uint64)
SET_ASIDE = 128  # a bit of `Lexicon.flags`, which saved files hold
BATCH_TOKENS = 500_000


def without_learning(analyzer: "Analyzer") -> "Analyzer":
    """For a model that has seen no text, whose answer must not depend on the rest of a batch."""
    return replace(analyzer, boilerplate=NO_PASSAGES) if analyzer.boilerplate is None else analyzer


def with_boilerplate(corpus: "Corpus", keys: Keys, n_threads: int) -> "Corpus":
    """The corpus with just these passages set aside. Merged phrases make that final."""
    own = corpus.analyzer.boilerplate
    if own is keys or corpus.mergers or corpus.analyzer.is_verbatim:
        return corpus
    if own is not None and np.array_equal(own, keys):
        return corpus
    analyzer = replace(corpus.analyzer, boilerplate=keys)
    return set_aside(replace(restored(corpus), analyzer=analyzer), n_threads)


def set_aside(corpus: "Corpus", n_threads: int, *, in_place: bool = False) -> "Corpus":
    """Apply the analyzer's boilerplate. Only the corpus's maker may ask for `in_place`."""
    keys, lexicon = corpus.analyzer.boilerplate, corpus.lexicon
    if keys is None or not len(keys) or corpus.analyzer.keep_repeats:
        return corpus
    batches: Iterable[tuple[Batch, NDArray[np.int64]]]
    if len(corpus) == 1:  # as in a service, where the usual text has none
        batches = [
            _find(read_forms(lexicon.forms)[0], keys, Batch(corpus.tokens, corpus.offsets, 0))
        ]
        if not len(batches[0][1]):
            return corpus
    else:
        batches = find_boilerplate(corpus, keys, n_threads)
    in_place = in_place and corpus.tokens.flags.writeable
    written = (
        None if in_place else RaggedWriter(Budget.of(corpus.memory).tokens, len(corpus.tokens))
    )
    twins = _Twins(lexicon, corpus.analyzer.protected)
    for (tokens, offsets, _), found in batches:
        if len(found):
            tokens, places = tokens if in_place else tokens.copy(), places_in(*found.T[1:])
            tokens[places] = twins.of(tokens[places])
        if written:
            written.add(tokens, offsets[1:])
    if not len(twins.originals):
        return corpus
    tokens, offsets = written.finish() if written else (corpus.tokens, corpus.offsets)
    return replace(corpus, lexicon=twins.lexicon(), tokens=tokens, offsets=offsets)


def find_boilerplate(
    corpus: "Corpus", keys: Keys, n_threads: int
) -> Iterator[tuple[Batch, NDArray[np.int64]]]:
    """Each batch of documents, with a row of (passage, start, end) for each match in it."""
    find = partial(_find, read_forms(corpus.lexicon.forms)[0], keys)
    return map_ahead(find, Batches(corpus.tokens, corpus.offsets, BATCH_TOKENS), n_threads)


def _find(codes: NDArray[np.uint32], keys: Keys, batch: Batch) -> tuple[Batch, NDArray[np.int64]]:
    return batch, find_passages(batch.tokens, batch.offsets, codes, keys)


def restored(corpus: "Corpus") -> "Corpus":
    """With the words of its boilerplate as terms again."""
    lexicon = corpus.lexicon
    aside = lexicon.flags & np.uint8(SET_ASIDE)
    if not aside.any():
        return corpus
    lexicon = replace(lexicon, flags=lexicon.flags ^ aside, kept=lexicon.kept | (aside != 0))
    return replace(corpus, lexicon=lexicon)


class _Twins:
    def __init__(self, lexicon: Lexicon, protected: frozenset[str]) -> None:
        self._lexicon, self._protected = lexicon, protected
        self._numbers = np.arange(len(lexicon), dtype=np.int32)
        self._unseen = lexicon.kept.copy()
        self.originals = np.zeros(0, np.int32)

    def of(self, analyses: NDArray[np.int32]) -> NDArray[np.int32]:
        lexicon, met = self._lexicon, np.zeros(len(self._unseen), bool)
        met[analyses] = True
        new = (met & self._unseen).nonzero()[0].astype(np.int32)
        self._unseen[new] = False
        for words in (lexicon.forms, lexicon.lemmas) if self._protected else ():
            new = new[[word not in self._protected for word in fold(take(words, new))]]
        self._numbers[new] = np.arange(len(new)) + (len(lexicon) + len(self.originals))
        self.originals = np.concatenate([self.originals, new])
        return self._numbers[analyses]

    def lexicon(self) -> Lexicon:
        old, rows = self._lexicon, self.originals
        return replace(
            old,
            forms=old.forms + take(old.forms, rows),
            lemmas=old.lemmas + take(old.lemmas, rows),
            tags=np.concatenate([old.tags, old.tags[rows]]),
            flags=np.concatenate([old.flags, old.flags[rows] | np.uint8(SET_ASIDE)]),
            grammar_ids=np.concatenate([old.grammar_ids, old.grammar_ids[rows]]),
            kept=np.concatenate([old.kept, np.zeros(len(rows), bool)]),
            term_ids=np.concatenate([old.term_ids, old.term_ids[rows]]),
        )
