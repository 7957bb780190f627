"""Seeds, labels and modalities in a feed, where any batch may lack some or bring new ones."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from plsasim.topics.guidance import seed_columns
from plsasim.topics.inference import normalized
from plsasim.topics.knowledge import Values, find_column, read_labels, read_values
from plsasim.topics.matrices import TermMatrix
from plsasim.topics.rows import Counters
from plsasim.topics.trained import Trained

SeedTerms = Mapping[str, Mapping[str, str]]  # for each name, its seeds as written and their terms


class Guidance(NamedTuple):
    new_names: dict[int, str]
    seeds: tuple[csr_matrix, csr_matrix] | None
    labels: csr_matrix | None


class Tags(NamedTuple):
    """A batch's values of one modality."""

    matrix: csr_matrix
    columns: NDArray[np.intp]  # among `values`
    values: list[str]  # the model's, and then the new ones


def guide(
    trained: Trained,
    n_subjects: int,
    matrix: TermMatrix,
    rows: Counters,
    seeds: SeedTerms,
    given_labels: Any,
) -> Guidance:
    """`rows` are the counters of the batch's terms."""
    curation = trained.curation
    named = [*sorted(curation.names.items()), *trained.names.items()]
    topic_of = {name: topic for topic, name in named}
    taken = {*curation.names, *trained.names, *curation.hidden}
    taken.update(curation.merged_into, curation.merged_into.values())
    free = [topic for topic in range(n_subjects) if topic not in taken]
    if len(new := seeds.keys() - topic_of) > len(free):
        raise ValueError(f"no topic without a name is left for the seeds of {min(new)!r}")
    n_documents, room = sum(matrix.part_sizes), len(topic_of) + len(free)
    labels = read_labels(given_labels, n_documents, {*topic_of, *seeds}, room)
    if not (wanted := list(dict.fromkeys([*seeds, *(labels.names if labels else ())]))):
        return Guidance({}, None, None)
    new_names = {}
    for name in (name for name in wanted if name not in topic_of):
        merits = _affinity(name, labels, matrix, rows[:, : len(curation.trained.sizes)])
        topic_of[name] = topic = free.pop(int((merits - curation.trained.sizes)[free].argmax()))
        new_names[topic] = name
    names = [""] * (1 + max(topic_of[name] for name in wanted))
    for name in seeds:
        names[topic_of[name]] = name
    labelled = None
    if labels:
        given, topics = labels.matrix, np.array([topic_of[name] for name in labels.names])
        cells = given.data, topics[given.indices], given.indptr
        labelled = csr_matrix(cells, (n_documents, len(names)))
    text = " " + " \n ".join(matrix.terms if seeds else ()) + " "
    present = {
        name: found
        for name, terms in seeds.items()
        if name in names and (found := {s: t for s, t in terms.items() if t and f" {t} " in text})
    }
    columns = seed_columns(matrix.terms, matrix.term_counts, names, present)
    return Guidance(new_names, columns, labelled)


def _affinity(name: str, labels: Values | None, matrix: TermMatrix, rows: Counters) -> Any:
    """Each topic's share of the label's documents, going by their terms alone."""
    if labels is None or name not in labels.names or not rows.any():
        return 0
    chosen = matrix.cut(labels.matrix[:, [labels.names.index(name)]])
    counts = sum(own.T @ part for own, part in zip(chosen, matrix.parts, strict=True))
    profile = csr_matrix(counts)
    return normalized((profile.data @ normalized(rows[profile.indices]))[None])[0]


def read_tags(
    trained: Trained, weights: Mapping[str, float], columns: Mapping[str, Any], n_documents: int
) -> list[Tags]:
    if weights.keys() != trained.modalities.keys():
        raise ValueError(
            f"modalities must name the columns that training began with, "
            f"{list(trained.modalities)}: call fit to start anew"
        )
    tags, remedy = [], ". Each batch needs the model's modalities as columns, which may be blank"
    for name, (values, _) in trained.modalities.items():
        own = read_values(find_column(columns, name, remedy), n_documents, f"the column {name!r}")
        numbers = dict(zip(values, range(len(values)), strict=True))
        places = np.array([numbers.setdefault(value, len(numbers)) for value in own.names], np.intp)

        tags.append(Tags(own.matrix * weights[name], places, list(numbers)))
    return tags
