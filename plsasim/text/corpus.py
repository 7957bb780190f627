"""Documents analysed once, for any number of models."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer, check_strings
from plsasim._base.progress import progress
from plsasim._base.runtime.memory import Memory, resolve_memory
from plsasim._base.runtime.pages import give_back, slices
from plsasim._base.runtime.threads import resolve_threads, worth_threads
from plsasim._base.storage.atomic import PathLike
from plsasim._base.storage.file_format import State, Storable, expect, stored, stored_array
from plsasim._kernels.counting import sum_rows, tally
from plsasim._kernels.numbering import take, take_rows
from plsasim.io.columns import Columns
from plsasim.text.analyzer import Analyzer, choose_analyzer
from plsasim.text.encoding import BATCH_TOKENS, encode
from plsasim.text.inputs import (
    each_document,
    each_token_list,
    is_spacy_doc,
    peek,
    texts_of,
    token_lists,
)
from plsasim.text.languages.neutral import resolve_code
from plsasim.text.large.budget import Budget
from plsasim.text.large.ragged import Batches, select_rows
from plsasim.text.lexicon import Lexicon
from plsasim.text.pretokenized import encode_spacy, encode_tokens
from plsasim.text.repeats.boilerplate import NO_PASSAGES, set_aside, with_boilerplate
from plsasim.text.vocabulary import count_term_ids, count_terms, select_term_ids

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from plsasim.text.repeats.copies import Copies

T = TypeVar("T")

STORED_ANALYSIS_BYTES = 150


class Merger(Storable):
    """Something that joins phrases in a corpus, and can do the same to later text."""

    def merge(self, corpus: "Corpus", n_threads: int) -> "Corpus":
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Storable):
    """Every token of some documents, as a 32-bit number into a table of distinct analyses.

    Make one with `from_texts`, `read`, `from_tokens` or `from_spacy`. It never changes.

    Attributes
    ----------
    analyzer : Analyzer
    languages : dict
        The number of documents in each language, commonest first.
    columns : mapping of name to list
        The other columns of the files that `read` was given.
    memory : int or None
        The budget in bytes that the corpus was made under, if one was given. It is not saved.
    """

    analyzer: Analyzer
    lexicon: Lexicon
    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]
    languages: dict[str, int]
    columns: Columns = field(default_factory=Columns)
    mergers: tuple[Merger, ...] = ()  # those applied so far, in order
    memory: int | None = None
    copies: "Copies | None" = None  # what training has taken out of it: see `without_copies`
    # For each file that a command read: two digests, by which `update` knows it, and its documents.
    files: NDArray[np.uint64] = field(default_factory=lambda: np.zeros((0, 3), np.uint64))

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        language: str | None = None,
        *,
        analyzer: Analyzer | None = None,
        n_threads: int | None = None,
        memory: Memory = None,
        on_disk: bool = False,
        **options: Any,
    ) -> "Corpus":
        """Analyse raw texts, reading them once. A missing value is an empty document.

        `language` ("auto" by default) and `options` are those of `Analyzer`. What outgrows
        its share of `memory`, such as "2GB", goes to a temporary file: with `on_disk`, at once.
        """
        named = {} if language is None else {"language": language}
        analyzer = choose_analyzer(analyzer, named | options)
        n_threads = resolve_threads(n_threads)
        memory = _given(memory)
        first, texts = peek(each_document(texts))
        if is_spacy_doc(first):
            return replace(cls.from_spacy(texts, analyzer=analyzer), memory=memory)
        budget = Budget.of(memory, on_disk=on_disk)
        with progress("Reading documents") as report:
            documents = texts_of(texts)
            if analyzer.mail:
                documents = _clean_mail(analyzer, documents)
            if analyzer.given:
                analyzer = replace(analyzer, given=None)
            encoded = encode(_reported(documents, report), analyzer, n_threads, budget)
        corpus = cls(*encoded, Columns(budget.columns), memory=memory)
        return _without_boilerplate(corpus, n_threads)

    @classmethod
    def read(
        cls,
        path: PathLike | Sequence[PathLike],
        text_column: str | Sequence[str] | None = None,
        *,
        encoding: str | None = None,
        sheet: str | int | None = None,
        format: str | None = None,
        keep_text: bool = False,
        memory: Memory = None,
        on_disk: bool = False,
        **options: Any,
    ) -> "Corpus":
        """Analyse files, folders or globs ("-" is standard input), as `from_texts` does.

        Ids and other columns go to `columns`; with `keep_text`, the text columns do too.
        """
        from plsasim.io.reading import read_documents

        columns = Columns(Budget.of(memory, on_disk=on_disk).columns)
        texts = read_documents(
            path,
            text_column=text_column,
            encoding=encoding,
            sheet=sheet,
            format=format,
            memory=memory,
            columns=columns,
            keep_text=keep_text,
        )
        corpus = cls.from_texts(texts, memory=memory, on_disk=on_disk, **options)
        return replace(corpus, columns=columns)

    @classmethod
    def from_tokens(
        cls,
        documents: Iterable[Iterable[str]],
        tags: Iterable[Iterable[str]] | None = None,
        *,
        language: str = "auto",
        keep_repeats: bool = False,
        memory: Memory = None,
    ) -> "Corpus":
        """Take each token as a term, exactly as given: only `min_count` prunes.

        With `tags` (Universal Dependencies or Penn Treebank, one a token), phrases follow
        part-of-speech patterns. Without them, any two adjacent words may form one.
        With `keep_repeats`, topics train on every copy of a much-repeated document.
        """
        memory = _given(memory)
        first, documents = peek(each_token_list(documents))
        if is_spacy_doc(first) and tags is None:
            return replace(cls.from_spacy(documents, keep_repeats=keep_repeats), memory=memory)
        analyzer = Analyzer(
            language, max_df=1.0, keep_repeats=keep_repeats, boilerplate=NO_PASSAGES
        )
        return cls(*encode_tokens(documents, tags, analyzer, Budget.of(memory)), memory=memory)

    @classmethod
    def from_spacy(
        cls, docs: Iterable[Any], *, analyzer: Analyzer | None = None, **options: Any
    ) -> "Corpus":
        """Take lemmas, tags and cases from spaCy `Doc`s, and filter them as `Analyzer` says."""
        docs = each_document(docs, "docs", "a list of spaCy Docs")
        return _without_boilerplate(cls(*encode_spacy(docs, choose_analyzer(analyzer, options))), 1)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __sizeof__(self) -> int:
        """Dask goes by this when it weighs moving a corpus, or putting it on disk."""
        return self.tokens.nbytes + self.offsets.nbytes + STORED_ANALYSIS_BYTES * len(self.lexicon)

    def __repr__(self) -> str:
        size = f"{len(self):,} documents, {len(self.tokens):,} tokens"
        return f"<Corpus of {size}, language {self.language!r}>"

    def __iter__(self) -> Iterator[list[str]]:
        for batch in Batches(self.tokens, self.offsets, BATCH_TOKENS):
            term_ids = self.lexicon.kept_term_ids.take(batch.tokens)
            yield from take_rows(self.lexicon.terms, term_ids, batch.offsets)

    def __getitem__(self, rows: Any) -> "Corpus":
        """Some documents, by a slice, a list of positions or a mask, without analysing again."""
        chosen = np.arange(len(self))[rows]
        if chosen.ndim != 1:
            raise TypeError("index a Corpus with a slice or a list; for one document use terms(i)")
        limit = Budget.of(self.memory).tokens
        tokens, offsets = select_rows(self.tokens, self.offsets, chosen, limit)
        languages: Counter[str] = Counter()
        for batch in Batches(tokens, offsets, BATCH_TOKENS):
            firsts = batch.tokens[batch.offsets[:-1][np.diff(batch.offsets) > 0]]
            grammars = self.lexicon.grammar_ids[firsts].tolist()
            languages.update(self.lexicon.grammars[grammar][0] for grammar in grammars)
        give_back(tokens)
        languages.update([self.language] * (len(chosen) - languages.total()))
        return replace(
            self,
            tokens=tokens,
            offsets=offsets,
            languages=dict(languages.most_common()),
            columns=self.columns.select(chosen),
            files=self.files[:0],
        )

    @property
    def shape(self) -> tuple[int]:
        """With this, scikit-learn splits a corpus as it does an array."""
        return (len(self),)

    @property
    def language(self) -> str:
        """The code of the commonest language; "und" if it is undetermined."""
        return next(iter(self.languages), "und")

    def terms(self, index: int) -> list[str]:
        """The kept lemmas of one document, in order. Frequency limits apply later, in training."""
        if not -len(self) <= check_integer("index", index, -(2**63)) < len(self):
            raise IndexError(f"there is no document {index} among {len(self)}")
        start, end = self.offsets[index % len(self) :][:2]
        term_ids = self.lexicon.kept_term_ids[self.tokens[start:end]]
        return [self.lexicon.terms[term] for term in term_ids[term_ids >= 0].tolist()]

    def to_matrix(
        self,
        min_count: int = 1,
        *,
        terms: Sequence[str] | None = None,
        n_threads: int | None = None,
    ) -> tuple["csr_matrix", list[str]]:
        """The counts (documents x terms) and the term of each column.

        The columns are `terms` if given, whose phrases are merged first; else the terms that pass
        `min_count` and the analyzer's frequency limits, commonest first.
        """
        n_threads = resolve_threads(n_threads)
        if terms is None:
            term_ids = select_term_ids(self, check_integer("min_count", min_count, 1), n_threads)
            return count_term_ids(self, term_ids, n_threads), take(self.lexicon.terms, term_ids)
        terms = check_strings("terms", terms)
        columns = dict(zip(terms, range(len(terms)), strict=True))
        if len(columns) != len(terms):
            raise ValueError("terms must be a list of distinct strings")
        merged = self
        if any(" " in term for term in terms):
            from plsasim.phrases.phrase_set import merge_terms

            merged = merge_terms(self, terms, n_threads)
        return count_terms(merged, columns, len(terms), n_threads), list(terms)

    def lengths(self) -> NDArray[np.int64]:
        """The number of kept tokens in each document."""
        kept = self.lexicon.kept.view(np.uint8)
        batches = Batches(self.tokens, self.offsets, BATCH_TOKENS)
        lengths = [sum_rows(batch.tokens, batch.offsets, kept) for batch in batches]
        return lengths[0] if len(lengths) == 1 else np.concatenate([self.offsets[:0], *lengths])

    @cached_property
    def analysis_counts(self) -> NDArray[np.int64]:
        counts = np.zeros(len(self.lexicon), np.int64)
        for tokens in slices(self.tokens):
            counts += tally(tokens, len(counts))
        return counts

    @cached_property
    def term_counts(self) -> NDArray[np.int64]:
        """How often each of `lexicon.terms` occurs as a kept token."""
        weights = self.analysis_counts * self.lexicon.kept
        return np.bincount(self.lexicon.term_ids, weights, len(self.lexicon.terms)).astype(np.int64)

    def _state(self) -> State:
        from plsasim.io.saved_columns import pack_columns

        names = "analyzer", "lexicon", "tokens", "offsets", "languages", "mergers"
        state = {name: getattr(self, name) for name in names}
        if len(self.files) and self.files[:, 2].sum() == len(self):
            state["files"] = self.files
        return state | {"columns": pack_columns(self.columns)}

    @classmethod
    def _restore(cls, state: State) -> "Corpus":
        from plsasim.io.saved_columns import unpack_columns

        lexicon = stored(state, "lexicon", Lexicon)
        tokens = stored_array(state, "tokens", np.int32, below=len(lexicon))
        offsets = stored_array(state, "offsets", np.int64, below=len(tokens) + 1)
        expect(offsets[0] == 0 and offsets[-1] == len(tokens), "offsets")
        expect((np.diff(offsets) >= 0).all(), "offsets")
        columns = unpack_columns(stored_array(state, "columns", np.uint8), len(offsets) - 1)
        listed: dict[str, Any] = {}
        if "files" in state:
            listed["files"] = files = stored_array(state, "files", np.uint64, (None, 3))
            expect(sum(files[:, 2].tolist()) == len(offsets) - 1, "files")
        return cls(
            stored(state, "analyzer", Analyzer),
            lexicon,
            tokens,
            offsets,
            {
                resolve_code(code): check_integer(code, n, 0)
                for code, n in state["languages"].items()
            },
            columns,
            stored_mergers(state),
            **listed,
        )


def stored_mergers(state: State) -> tuple[Merger, ...]:
    expect(all(isinstance(merger, Merger) for merger in state["mergers"]), "phrases")
    return tuple(state["mergers"])


def as_corpus(
    documents: Any, analyzer: Analyzer | None, n_threads: int, memory: Memory = None
) -> Corpus:
    """A corpus from whatever an estimator was given: texts, token lists or spaCy Docs."""
    if isinstance(documents, Corpus):
        if analyzer is None or analyzer.boilerplate is None:
            return documents
        return with_boilerplate(documents, analyzer.boilerplate, n_threads)
    first, rows = peek(each_document(documents, "X"))
    if getattr(documents, "shape", ())[1:] == (1,):  # each text would pass for one token
        raise TypeError("X is a table of one column: pass the column itself, X[:, 0]")
    documents = rows
    given = analyzer.given if analyzer else None
    if is_spacy_doc(first):
        return Corpus.from_spacy(documents, analyzer=analyzer)
    if given in ("spaCy", "tagged tokens") and first is not None:
        maker = "from_spacy(docs)" if given == "spaCy" else "from_tokens(tokens, tags=tags)"
        raise TypeError(f"training used {given}, so analyse new text alike: pass Corpus.{maker}")
    if isinstance(first, Iterable) and not isinstance(first, str | bytes):
        if analyzer is None or given:
            return Corpus.from_tokens(documents, memory=memory)
        words = map(list, token_lists(documents))
        encoded = encode(words, analyzer, n_threads, Budget.of(memory))
        return _without_boilerplate(Corpus(*encoded, memory=_given(memory)), n_threads)
    if given:
        return Corpus.from_tokens(map(str.split, texts_of(documents)), memory=memory)
    return Corpus.from_texts(documents, analyzer=analyzer, n_threads=n_threads, memory=memory)


def apply_mergers(corpus: Corpus, mergers: Sequence[Merger], n_threads: int) -> Corpus:
    """Merge phrases as they were merged in training, skipping the steps that `corpus` has had."""
    done = len(corpus.mergers)
    if corpus.mergers != tuple(mergers[:done]):
        raise ValueError(
            "this corpus has other phrases merged than the training corpus had: "
            "pass it as it was before Phraser.transform"
        )
    for merger in mergers[done:]:
        corpus = merger.merge(corpus, worth_threads(n_threads, len(corpus.tokens)))
    return corpus


def _given(memory: Memory) -> int | None:
    return None if memory is None else resolve_memory(memory)


def _clean_mail(analyzer: Analyzer, texts: Iterator[str]) -> Iterator[str]:
    from plsasim.text.cleaning.mail import strip_replies
    from plsasim.text.cleaning.repeated_lines import remove_lines

    texts = map(strip_replies, texts)
    if analyzer.repeated_lines is None:
        return texts
    return map(partial(remove_lines, frozenset(analyzer.repeated_lines.tolist())), texts)


def _without_boilerplate(corpus: Corpus, n_threads: int) -> Corpus:
    """For a corpus that nobody else has yet. An analyzer learns from the first that it makes."""
    if corpus.analyzer.boilerplate is None:
        from plsasim.text.repeats.learning import learn_boilerplate

        analyzer = replace(corpus.analyzer, boilerplate=learn_boilerplate(corpus))
        corpus = replace(corpus, analyzer=analyzer)
    return set_aside(corpus, n_threads, in_place=True)


def _reported(items: Iterable[T], report: Any) -> Iterator[T]:
    for done, item in enumerate(items):
        if done % 16 == 0:
            report(done)
        yield item
