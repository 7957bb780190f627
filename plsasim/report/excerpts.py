"""Each topic's typical documents, and the passage of each that shows the topic best."""

from collections.abc import Callable
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim.report.documents import Documents
from plsasim.report.passages import read_passage
from plsasim.report.terms import TopicTerms
from plsasim.text.corpus import Corpus
from plsasim.text.languages.interface import TAG_IDS
from plsasim.topics.results.ranking import top_rows

PER_TOPIC = 4
CANDIDATES = 16
PASSAGE_TOKENS = 80
MARGIN_TOKENS = 20
FEWEST_TERMS = 10  # unless most documents have fewer
SMALLEST_SHARE = 0.05  # or an even one, if that is less
LONGEST_FORM = 60
MOST_TERMS_IN_COMMON = 0.7
_SENTENCE_ENDS = frozenset((".", "!", "?", "…", "\n"))


class Excerpt(NamedTuple):
    document: int
    share: float
    pieces: list[str]  # plain and highlighted text in turn


class Excerpts:
    def __init__(
        self,
        corpus: Corpus,
        documents: Documents,
        terms: TopicTerms,
        people: Callable[[int], list[str]],
    ) -> None:
        self._corpus, self._terms, self._people = corpus, terms, people
        lexicon, columns = corpus.lexicon, terms.model._fitted.topics.columns
        column_of_term = np.array([*map(columns.get, lexicon.terms, repeat(-1)), -1], np.int32)
        self._column_of = column_of_term[lexicon.kept_term_ids]
        self._rest_of_name = {
            column: {lexicon.term_numbers.get(term) for term in added.split()}
            for column, added in terms.model._fitted.topics.endings
        }
        self._ends_sentence = np.fromiter(map(_SENTENCE_ENDS.__contains__, lexicon.forms), bool)
        self._is_wordless = np.isin(lexicon.tags, [TAG_IDS[t] for t in ("PUNCT", "SYM", "NUM")])
        self._candidates = _candidates(documents)

    def of_topic(self, row: int) -> list[Excerpt]:
        marked = np.zeros(len(self._terms.model.terms_) + 1, bool)  # the last is for column -1
        marked[self._terms.marked(row)] = True
        excerpts: list[Excerpt] = []
        seen: list[set[int]] = []
        for document, share in self._candidates[row]:
            start, end = self._corpus.offsets[document : document + 2]
            tokens = self._corpus.tokens[start:end]
            first, last = self._densest(row, tokens, marked)
            columns = self._column_of[tokens[first:last]]
            used = set(columns.tolist()) - {-1}
            if any(len(used & old) > MOST_TERMS_IN_COMMON * len(used | old) for old in seen):
                continue
            seen.append(used)
            marks = self._with_whole_names(tokens[first:last], marked[columns])
            people = self._people(document)
            passage = read_passage(self._corpus, document, first, last, MARGIN_TOKENS, people)
            pieces = _pieces(passage.words, passage.masked(), marks)
            if first > 0 and not self._ends_sentence[tokens[first - 1]]:
                pieces[0] = "… " + pieces[0]
            if last < len(tokens) and not self._ends_sentence[tokens[last - 1]]:
                pieces[-1] += " …"
            excerpts.append(Excerpt(document, share, pieces))
            if len(excerpts) == PER_TOPIC:
                break
        return sorted(excerpts, key=lambda excerpt: -excerpt.share)

    def _with_whole_names(
        self, tokens: NDArray[np.int32], marks: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """Where a phrase is listed as a longer name, mark that name's words on either side."""
        terms = self._corpus.lexicon.term_ids[tokens].tolist()
        for place in np.flatnonzero(marks).tolist():
            if rest := self._rest_of_name.get(self._column_of[tokens[place]]):
                for side in range(place + 1, len(terms)), range(place - 1, -1, -1):
                    for near in side:
                        if terms[near] not in rest:
                            break
                        marks[near] = True
        return marks

    def _densest(
        self, row: int, tokens: NDArray[np.int32], marked: NDArray[np.bool_]
    ) -> tuple[int, int]:
        """The bounds of the window with most of the topic's terms, in whole sentences if it can."""
        if len(tokens) <= PASSAGE_TOKENS:
            return 0, len(tokens)
        columns = self._column_of[tokens]
        hits = np.flatnonzero(marked[columns])
        hits = hits[np.argsort(columns[hits], kind="stable")]
        weights = np.zeros(len(tokens) + 1)
        weights[hits + 1] = 0.5 + self._terms.ownership(row, columns[hits])
        repeated = (np.diff(columns[hits]) == 0) & (np.diff(hits) < PASSAGE_TOKENS)
        weights[hits[1:][repeated] + 1] *= 0.2  # or tables and lists would beat prose
        weights[1:] -= 0.15 * self._is_wordless[tokens]
        totals = weights.cumsum()
        sentences = np.append(0, np.flatnonzero(self._ends_sentence[tokens]) + 1)
        starts = np.append(sentences, np.arange(0, len(tokens), PASSAGE_TOKENS // 4))
        scores = totals[np.minimum(starts + PASSAGE_TOKENS, len(tokens))] - totals[starts]
        scores[len(sentences) :] -= abs(scores[len(sentences) :]) / 2  # these start mid-sentence
        before, through = np.sort(hits).searchsorted([starts, starts + PASSAGE_TOKENS])
        scores[before == through] = -np.inf  # or a window with nothing in it would beat a table
        first = int(starts[scores.argmax()])
        limit = min(first + PASSAGE_TOKENS, len(tokens))
        ends = sentences[(limit - 20 <= sentences) & (sentences <= limit + 20)]
        return first, int(ends[-1]) if len(ends) and limit < len(tokens) else limit


def _pieces(written: list[str], masked: list[str], marks: NDArray[np.bool_]) -> list[str]:
    words, pieces, done = list(map(_shortened, masked)), [], 0
    for place in np.flatnonzero(marks).tolist():
        if masked[place] == written[place]:
            term = words[place].lstrip(" ")
            pieces += ["".join(words[done:place]) + words[place].removesuffix(term), term]
            done = place + 1
    pieces.append("".join(words[done:]))
    return [pieces[0].lstrip(" "), *pieces[1:]]  # a mask may have taken the first word


def _shortened(word: str) -> str:
    start = word.startswith(" ")
    if len(word) > start + 3 and not any(map(str.isalnum, word)):  # a rule of dashes, say
        return word[: start + 3]
    return word if len(word) <= start + LONGEST_FORM else word[: start + LONGEST_FORM] + "…"


def _candidates(documents: Documents) -> list[list[tuple[int, float]]]:
    """For each topic, its best documents in order, with its share of each."""
    weights, n_topics = _document_weights(documents), documents.shares.shape[1]
    best, shares = np.zeros((0, n_topics), np.intp), np.zeros((0, n_topics), np.float32)
    for run, new in documents.runs():
        numbers = np.arange(run.start, run.start + len(new))
        best = np.vstack([best, np.broadcast_to(numbers[:, None], new.shape)])
        shares = np.vstack([shares, new])
        shares *= shares >= min(SMALLEST_SHARE, 1 / n_topics)
        rows = top_rows(shares * weights[best], CANDIDATES).T
        best = np.take_along_axis(best, rows, axis=0)
        shares = np.take_along_axis(shares, rows, axis=0) * (rows >= 0)
    scores = shares * weights[best]
    good = scores > scores[0] / 4
    return [
        list(zip(numbers[kept].tolist(), own[kept].tolist(), strict=True))
        for numbers, own, kept in zip(best.T, shares.T, good.T, strict=True)
    ]


def _document_weights(documents: Documents) -> NDArray[np.float32]:
    """Less for short documents, whose shares are noisy; 0 for the shortest and for copies."""
    counts, lengths = documents.counts, documents.lengths
    variety = np.diff(counts.indptr)
    usual = np.median(variety[variety > 0])
    fingerprints = counts @ np.random.default_rng(0).random(counts.shape[1])
    weights = np.zeros(len(lengths), np.float32)
    originals = np.unique(fingerprints, return_index=True)[1]
    weights[originals] = (variety / (variety + min(usual / 4, 20)))[originals]
    return weights * (variety >= min(FEWEST_TERMS, usual / 2))
