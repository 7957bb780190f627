"""Everything that one fit leaves behind."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plsasim._base.caching import cached_property
from plsasim._base.checks import check_integer, check_number
from plsasim._base.storage.file_format import (
    State,
    Storable,
    expect,
    stored,
    stored_array,
    stored_strings,
)
from plsasim.phrases.phrase import Phrase
from plsasim.text.analyzer import Analyzer
from plsasim.text.corpus import Merger, stored_mergers
from plsasim.topics.results.curation import Curation
from plsasim.topics.results.inference import Inference
from plsasim.topics.results.online_state import LARGEST_TOTAL, OnlineState
from plsasim.topics.results.placement import Placement
from plsasim.topics.results.plan import Plan, SemanticPlan
from plsasim.topics.results.topics import Topics


class ModalityTopics(NamedTuple):
    values: list[str]
    components: NDArray[np.float64]  # p(value | topic), topics x values


@dataclass(frozen=True, eq=False, repr=False)
class ModelState(Storable):
    curation: Curation
    inference: Inference
    mergers: tuple[Merger, ...]
    modalities: dict[str, ModalityTopics]
    names: dict[int, str]  # from seeds and labels; undoing curation brings them back
    n_iter: int
    history: list[tuple[int, float]]
    rounds: list[list[Phrase]] = field(default_factory=list)
    analyzer: Analyzer | None = None
    labelled: bool = False
    n_given_mergers: int = 0  # the first of `mergers`, which came with the training corpus
    # For `partial_fit`. Older files have none of these.
    n_documents: int = 0
    n_counted: float = 0.0  # the tokens that `fit` gave to EM, with what SIM and WNTM add
    too_common: list[str] = field(default_factory=list)
    stream: OnlineState | None = None
    stand_ins: list[tuple[str, int]] = field(default_factory=list)  # see `with_stand_ins`
    # Of the files that commands have trained on: see `cli.repeats`.
    file_digests: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    plan: Plan | SemanticPlan | None = None  # files of formats 1 and 2 have none
    placement: Placement | None = None  # a semantic model's, in place of `inference`

    @property
    def topics(self) -> Topics:
        """Those on show."""
        return self.curation.shown_topics

    @property
    def algorithm(self) -> str:
        if self.plan:
            return self.plan.algorithm
        if self.inference.term_topics is not None:
            return "wntm"
        return "lda" if np.any(self.inference.prior) else "plsa"

    def summary(self) -> str:
        """The algorithm, why "auto" took it, and how long EM ran."""
        reason = f", since {self.plan.reason}" if self.plan and self.plan.reason else ""
        if self.placement:
            return f"semantic{reason}"
        return f"{self.algorithm.upper()}{reason}; {self.n_iter} iterations"

    @cached_property
    def known_terms(self) -> NDArray[np.float64]:
        topics = self.curation.all_topics
        return self.inference.known_terms(topics.phi, topics.n_topics)

    @cached_property
    def columns(self) -> dict[str, int]:
        """The column that counts each term of a new text."""
        columns = self.curation.trained.columns
        return dict(self.stand_ins) | columns if self.stand_ins else columns

    def alpha(self) -> NDArray[np.float64]:
        """Of the topics on show."""
        if self.placement:
            raise AttributeError("a semantic model has no alpha_: it has no prior over topics")
        by_topic = np.full((1, self.curation.trained.n_topics), self.inference.prior, float)
        return self.curation.summed(by_topic)[0]

    def labels(self, seeds: Container[str]) -> list[str]:
        """The names of topics that came from the documents' labels."""
        given = self.names.values() if self.labelled else ()
        return [name for name in given if name not in seeds and not name.startswith("background ")]

    def shown_modalities(self) -> dict[str, ModalityTopics]:
        return {
            name: ModalityTopics(values, self.curation.mixed(components.T).T)
            for name, (values, components) in self.modalities.items()
        }

    def with_stand_ins(self) -> "ModelState":
        """A word that training saw only in phrases counts as the commonest of those phrases."""
        topics, found = self.curation.trained, dict[str, int]()
        phrases = [column for column, term in enumerate(topics.terms) if " " in term]
        for column in sorted(phrases, key=topics.term_counts.__getitem__):
            found |= dict.fromkeys(topics.terms[column].split(), column)
        common = set(self.too_common)
        lost = [word for word in found if word not in topics.columns and word not in common]
        return replace(self, stand_ins=[(word, found[word]) for word in sorted(lost)])

    def _state(self) -> State:
        return super()._state() | {
            "modalities": [{"name": name, **m._asdict()} for name, m in self.modalities.items()],
            "names": list(self.names.items()),
            "rounds": [[phrase.as_tuple() for phrase in added] for added in self.rounds],
        }

    @classmethod
    def _restore(cls, state: State) -> "ModelState":
        curation, inference = (
            stored(state, "curation", Curation),
            stored(state, "inference", Inference),
        )
        n_topics = curation.trained.n_topics
        expect(inference.fits(len(curation.trained.terms), n_topics), "inference")
        expect(isinstance(state["analyzer"], Analyzer | None), "analyzer")
        modalities = {}
        for entry in state["modalities"]:
            values = stored_strings(entry, "values")
            components = stored_array(
                entry, "components", np.float64, (n_topics, len(values)), 1.01
            )
            modalities[str(entry["name"])] = ModalityTopics(values, components)
        state = {"n_documents": 0, "n_counted": 0, "too_common": [], "stream": None, **state}
        n_terms, stream = len(curation.trained.terms), state["stream"]
        if stream is not None or not n_terms:  # only a feed can begin without terms
            expect(
                stored(state, "stream", OnlineState).fits(n_terms, n_topics, len(modalities)),
                "size",
            )
        placement = state.get("placement") and stored(state, "placement", Placement)
        expect(placement is None or len(placement.biases) == n_topics, "size")
        plan = state.get("plan")
        expect(isinstance(plan, SemanticPlan if placement else Plan | None), "plan")
        return cls(
            curation,
            inference,
            stored_mergers(state),
            modalities,
            {int(topic): str(name) for topic, name in state["names"]},
            check_integer("n_iter", state["n_iter"], 0),
            [(int(iteration), float(value)) for iteration, value in state["history"]],
            [[Phrase.from_tuple(row) for row in added] for added in state["rounds"]],
            state["analyzer"],
            bool(state["labelled"]),
            check_integer("n_given_mergers", state["n_given_mergers"], 0, len(state["mergers"])),
            check_integer("n_documents", state["n_documents"], 0),
            check_number("n_counted", state["n_counted"], 0, LARGEST_TOTAL),
            stored_strings(state, "too_common"),
            stream,
            [
                (str(word), check_integer("a column", column, 0, n_terms - 1))
                for word, column in state.get("stand_ins", ())
            ],
            file_digests=stored_array(
                {"file_digests": np.zeros(0, np.uint64), **state}, "file_digests", np.uint64
            ),
            plan=plan,
            placement=placement,
        )
