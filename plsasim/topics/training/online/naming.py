"""Seeds, labels and modalities in a feed, where any batch may lack some or bring new ones."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim.topics.inputs.guidance import SeedTerms
from plsasim.topics.inputs.labels import Values
from plsasim.topics.inputs.reading import Input
from plsasim.topics.inputs.term_matrix import TermMatrix
from plsasim.topics.results.inference import normalized
from plsasim.topics.results.state import ModelState


class Tags(NamedTuple):
    """A batch's values of one modality."""

    matrix: csr_matrix
    columns: NDArray[np.intp]  # among `values`
    values: list[str]  # the model's, and then the new ones


def name_topics(
    state: ModelState,
    given: Input,
    matrix: TermMatrix,
    rows: NDArray[np.floating],
    affinities: Mapping[str, Any],
) -> tuple[ModelState, dict[str, int], Values | None]:
    """Give each new seed list or label a free topic. `rows` are the batch's terms' counters.

    `affinities` may say how well each topic suits a name. It returns the
    topics of the batch's seeds and labels, and those labels.
    """
    curation, sizes, seeds = state.curation, state.curation.trained.sizes, given.settings.seeds
    topic_of = {name: t for t, name in [*sorted(curation.names.items()), *state.names.items()]}
    taken = {*curation.names, *state.names, *curation.hidden}
    taken.update(curation.merged_into, curation.merged_into.values())
    free = [topic for topic in range(given.settings.n_subjects) if topic not in taken]
    if len(new := seeds.keys() - topic_of) > len(free):
        raise ValueError(f"no topic without a name is left for the seeds of {min(new)!r}")
    labels = given.labels({*topic_of, *seeds}, len(topic_of) + len(free))
    wanted, names = list(dict.fromkeys([*seeds, *(labels.names if labels else ())])), {}
    for name in (name for name in wanted if name not in topic_of):
        merits = affinities.get(name, 0) + _affinity(name, labels, matrix, rows[:, : len(sizes)])
        topic_of[name] = free.pop(int((merits - sizes)[free].argmax()))
        names[topic_of[name]] = name
    state = replace(
        state,
        curation=replace(curation, names=curation.names | names) if names else curation,
        names=state.names | names,
        labelled=state.labelled or labels is not None,
    )
    return state, {name: topic_of[name] for name in wanted}, labels


def present_seeds(seeds: SeedTerms, matrix: TermMatrix) -> SeedTerms:
    text = " " + " \n ".join(matrix.terms if seeds else ()) + " "
    return {
        name: found
        for name, terms in seeds.items()
        if (found := {seed: term for seed, term in terms.items() if term and f" {term} " in text})
    }


def _affinity(name: str, labels: Values | None, matrix: TermMatrix, rows: Any) -> Any:
    """Each topic's share of the label's documents, going by their terms alone."""
    if labels is None or name not in labels.names or not rows.any():
        return 0
    chosen = matrix.cut(labels.matrix[:, [labels.names.index(name)]])
    counts = sum(own.T @ part for own, part in zip(chosen, matrix.parts, strict=True))
    profile = csr_matrix(counts)
    return normalized((profile.data @ normalized(rows[profile.indices]))[None])[0]


def read_tags(state: ModelState, given: Input) -> list[Tags]:
    if given.settings.modalities.keys() != state.modalities.keys():
        raise ValueError(
            f"modalities must name the columns that training began with, "
            f"{list(state.modalities)}: call fit to start anew"
        )
    tags, remedy = [], ". Each batch needs the model's modalities as columns, which may be blank"
    for name, (values, _) in state.modalities.items():
        own = given.modality(name, remedy)
        numbers = dict(zip(values, range(len(values)), strict=True))
        places = np.array([numbers.setdefault(value, len(numbers)) for value in own.names], np.intp)
        tags.append(Tags(own.matrix, places, list(numbers)))
    return tags
