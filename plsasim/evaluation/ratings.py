"""Human rating: a blind sheet of topics to name or reject, and the tally of filled sheets."""

import hashlib
import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from plsasim._base.checks import check_integer
from plsasim._base.seeds import RandomState, new_generator
from plsasim._base.storage.atomic import PathLike
from plsasim.evaluation.rating_files import KEY_COLUMNS, SHEET_COLUMNS, read_key, read_sheet
from plsasim.evaluation.term_lists import check_term_lists, is_model
from plsasim.io.writing import check_table_path, write_table


def write_rating_sheet(
    models: Mapping[str, Any],
    sheet: PathLike,
    key: PathLike,
    *,
    top: int = 10,
    random_state: RandomState = 0,
) -> None:
    """Write the topics of all `models` in one shuffled table, and a key that raters must not see.

    `models` maps a name to a TopicModel or to lists of terms. Neither file may exist yet: one
    could hold ratings, and the other be the only way to read them.
    """
    sheet_table, key_table = sheet_and_key(models, top, random_state)
    for path in (sheet, key):
        check_table_path(path)
        if (file := Path(path).expanduser()).exists() and file.stat().st_size:
            raise FileExistsError(
                f"{path} exists and may be in use: delete it or choose a new name"
            )
    if Path(sheet).expanduser().resolve() == Path(key).expanduser().resolve():
        raise ValueError("the sheet and its key must be different files")
    write_table(key, key_table)
    write_table(sheet, sheet_table)


def sheet_and_key(
    models: Mapping[str, Any], top: int, random_state: RandomState
) -> tuple[dict[str, Any], dict[str, Any]]:
    if not isinstance(models, Mapping) or not models:
        raise TypeError("models must map names to topics, such as {'lda': model, 'other': lists}")
    top = check_integer("top", top, 1)
    rows = [
        (str(name), topic, ", ".join(terms[:top]))
        for name, model in models.items()
        for topic, terms in (
            zip(model.topic_ids_, model.top_terms(top), strict=True)
            if is_model(model)
            else enumerate(check_term_lists(model))
        )
    ]
    rng = new_generator(random_state)
    names, topics, terms = zip(*(rows[i] for i in rng.permutation(len(rows))), strict=True)
    # The code ties a sheet to its key, and the letter keeps a spreadsheet from seeing a number.
    code = hashlib.sha256(ascii([names, topics, terms]).encode()).hexdigest()[:4]
    items = [f"t{code}-{number}" for number in range(1, len(rows) + 1)]
    blank = [None] * len(rows)
    return (
        dict(zip(SHEET_COLUMNS, (items, terms, blank, blank), strict=True)),
        dict(zip(KEY_COLUMNS, (items, names, topics, terms), strict=True)),
    )


@dataclass(frozen=True)
class Ratings:
    topics: dict[str, tuple[str, int]]  # each item's model and topic
    marks: dict[str, dict[str, bool]]  # for each rater, whether each item rated was accepted
    names: dict[str, dict[str, str]]  # for each rater, the names given

    def counts(self) -> dict[str, dict[str, dict[str, int]]]:
        """For each model and rater, the topics "accepted", "rejected" and "unrated"."""
        verdicts = {True: "accepted", False: "rejected", None: "unrated"}
        tally = Counter(
            (model, rater, marks.get(item))
            for rater, marks in self.marks.items()
            for item, (model, _) in self.topics.items()
        )
        return {
            model: {
                rater: {word: tally[model, rater, mark] for mark, word in verdicts.items()}
                for rater in self.marks
            }
            for model in sorted({model for model, _ in self.topics.values()})
        }

    def kappas(self) -> dict[tuple[str, str], float]:
        """Cohen's kappa for each pair of raters, on the topics that both rated."""
        return {
            (a, b): cohens_kappa([(mark, theirs[i]) for i, mark in own.items() if i in theirs])
            for (a, own), (b, theirs) in combinations(self.marks.items(), 2)
        }


def read_ratings(
    sheets: PathLike | Iterable[PathLike], key: PathLike, *, encoding: str | None = None
) -> Ratings:
    """Read each rater's copy of a sheet. A rater is called by the name of the file."""
    paths = [Path(path) for path in ([sheets] if isinstance(sheets, str | os.PathLike) else sheets)]
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("give each rater's sheet, once")
    stems = [path.stem for path in paths]
    raters = stems if len(set(stems)) == len(stems) else list(map(str, paths))
    topics, marks, names = read_key(key), {}, {}
    for rater, path in zip(raters, paths, strict=True):
        marks[rater], names[rater] = read_sheet(path, topics, encoding)
    return Ratings(topics, marks, names)


def cohens_kappa(marks: Sequence[tuple[bool, bool]]) -> float:
    """Agreement beyond chance. NaN if there are no marks, or all are the same."""
    from sklearn.metrics import cohen_kappa_score

    if len({mark for pair in marks for mark in pair}) < 2:
        return math.nan
    return float(cohen_kappa_score(*zip(*marks, strict=True)))
