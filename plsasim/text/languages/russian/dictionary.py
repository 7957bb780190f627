"""Loads the OpenCorpora dictionary that pymorphy3 ships, for the kernel that walks it."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pymorphy3_dicts_ru
from numpy.typing import NDArray

from plsasim._kernels.morphology import Dictionary

_FOLDER = Path(pymorphy3_dicts_ru.get_path())
_CLOSED_CLASSES = frozenset(["NUMR", "NPRO", "PRED", "PREP", "CONJ", "PRCL", "INTJ", "Apro"])


@cache
def tag_names() -> list[str]:
    """OpenCorpora's tags, such as "NOUN,inan,masc sing,gent", by number."""
    return json.loads((_FOLDER / "gramtab-opencorpora-int.json").read_bytes())


def grammemes(tag: str) -> set[str]:
    return set(tag.replace(" ", ",").split(","))


def is_productive(tag: set[str]) -> bool:
    """Whether new words can have this tag."""
    return _CLOSED_CLASSES.isdisjoint(tag)


def _read_paradigms() -> tuple[NDArray[np.int32], NDArray[np.uint16]]:
    """Each paradigm's first cell, and every cell's suffix, tag and prefix."""
    numbers = np.fromfile(_FOLDER / "paradigms.array", "<u2")
    paradigms, position = [], 1
    for _ in range(numbers[0]):
        end = position + 1 + int(numbers[position])
        paradigms.append(numbers[position + 1 : end].reshape(3, -1))
        position = end
    first_cells = np.cumsum([0] + [paradigm.shape[1] for paradigm in paradigms], dtype=np.int32)
    return first_cells, np.hstack(paradigms)


def _lemma_role(tag: set[str]) -> int:
    """0 if the lemma is the paradigm's first form, 2 for a lemma of its own, 1 for its forms.

    Women's surnames and superlatives stay apart from men's surnames and plain adjectives.
    """
    if "femn" in tag and "sing" in tag and ("Surn" in tag or "Patr" in tag):
        return 1 + ("nomn" in tag)
    if "Supr" in tag and "ADJF" in tag:
        return 1 + ("nomn" in tag and "masc" in tag)
    return 0


@cache
def dictionary() -> Dictionary:
    meta = dict(json.loads((_FOLDER / "meta.json").read_bytes()))
    if meta["format_version"] != "2.4":
        raise ImportError(
            f"the Russian dictionary has format {meta['format_version']}, not 2.4: "
            "install 'pymorphy3-dicts-ru>=2.4,<2.5'"
        )
    tags = list(map(grammemes, tag_names()))
    first_cells, cells = _read_paradigms()
    firsts = np.repeat(first_cells[:-1], np.diff(first_cells))
    roles = np.array(list(map(_lemma_role, tags)))[cells[1]]
    latest_lemmas = np.maximum.accumulate(np.where(roles == 2, np.arange(len(roles)), firsts))
    suffixes = json.loads((_FOLDER / "suffixes.json").read_bytes())
    return Dictionary(
        words=(_FOLDER / "words.dawg").read_bytes(),
        endings=(_FOLDER / "prediction-suffixes-0.dawg").read_bytes(),
        probabilities=(_FOLDER / "p_t_given_w.intdawg").read_bytes(),
        tags=tag_names(),
        prefixes=meta["compile_options"]["paradigm_prefixes"],
        suffixes=[suffix.replace("ё", "е") for suffix in suffixes],
        productive=np.array(list(map(is_productive, tags)), np.uint8),
        first_cells=first_cells,
        lemma_cells=np.where(roles > 0, latest_lemmas, firsts).astype(np.int32),
        cells=cells,
    )
