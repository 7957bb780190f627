"""NumPy 1 on Windows makes 32-bit integers wherever the code names no type."""

import ctypes
import gc
import io
import subprocess
import sys
from pathlib import Path

import numpy as np

import plsasim as ps
from plsasim._base.storage.array_files import ArrayFile
from tests._base.test_storage import RELEASED, altered
from tests.estimators import CASES, TEXTS

FUNCTIONS = "arange array asarray concatenate cumsum fromiter full ones prod repeat sum where zeros"


def narrowed(function):
    def is_wide(value):
        if isinstance(value, list | tuple):
            return any(map(is_wide, value))
        if isinstance(value, np.ndarray | np.generic):
            return value.dtype == np.int64
        return value is np.int64 or (isinstance(value, np.dtype) and value == np.int64)

    def call(*arguments, **options):
        result = function(*arguments, **options)
        is_ours = sys._getframe(1).f_globals.get("__name__", "").startswith("plsasim.")
        if is_ours and isinstance(result, np.ndarray) and result.dtype == np.int64:
            given = [*arguments, *options.values()]
            if not is_wide(given) and np.abs(result).max(initial=0) < 2**31:
                return result.astype(np.int32)
        return result

    return call


def emulate():
    """It cannot be undone, so it needs a process of its own."""
    for name in FUNCTIONS.split():
        setattr(np, name, narrowed(getattr(np, name)))
    (methods,) = gc.get_referents(vars(np.ndarray))
    for name in "astype", "cumsum", "prod", "sum":
        methods[name] = narrowed(methods[name])
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(np.ndarray))
    summed = eval("np.ones((2, 2), bool).sum(axis=0)", {"np": np, "__name__": "plsasim.any"})
    assert summed.dtype == np.int32


def saved_types():
    objects = {name: case.fit() for name, case in CASES.items()}
    for name, case in CASES.items():
        case.answers(objects[name])
    objects |= {
        "corpus": ps.Corpus.from_texts(TEXTS.X, mail=True)[::2],
        "online": CASES["lda"].fit().partial_fit(TEXTS.other[0]),
        "index": objects["paraphrase"].index(TEXTS.X),
        **{name: ps.Phraser(name).fit(TEXTS.X) for name in ("topmine", "significance")},
    }
    lines = []
    for name, each in objects.items():
        each.save(file := io.BytesIO())
        arrays = ArrayFile(file)
        lines += sorted(f"{name} {array} {arrays.read(array).dtype}" for array in arrays)
    return lines


def test_no_saved_arrays_type_depends_on_them():
    code = f"from {__name__} import *; emulate(); print(*saved_types(), sep='\\n')"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], text=True, cwd=Path(__file__).parents[2], timeout=600
    )
    assert printed.splitlines() == saved_types()


def test_a_file_that_has_them_opens(tmp_path):
    def narrow(state, arrays):
        arrays |= {name: a.astype(np.int32) for name, a in arrays.items() if a.dtype == np.int64}

    sizes = ps.load(altered("tematicvec", narrow, tmp_path)).topic_sizes_
    assert sizes.dtype == np.int64
    assert sizes.tolist() == ps.load(RELEASED / "tematicvec-2.plsasim").topic_sizes_.tolist()
