"""What lets one binary run on any CPU of its kind, with any NumPy, beside other libraries."""

import re
import runpy
import shutil
import sysconfig
import zipfile
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import plsasim
from plsasim._kernels.cpu import instruction_sets

ROOT = Path(__file__).parents[1]
PACKAGE = Path(plsasim.__file__).parent
AUDIT = runpy.run_path(str(ROOT / "scripts" / "audit_wheel.py"))
CAN_READ_CODE = sysconfig.get_platform() == "linux-x86_64" and bool(shutil.which("objdump"))


@pytest.mark.parametrize(
    ("basic", "extended", "saved", "widest"),
    [
        (0x1FBAE3FF, 0x00000000, 0x07, "baseline"),  # Sandy Bridge: AVX only
        (0x7FFAFBFF, 0x000027AB, 0x07, "avx2"),  # Haswell
        (0x7FFAFBFF, 0x000027AB, 0x03, "baseline"),  # whose system does not save YMM
        (0x7FFAEBFF, 0x000027AB, 0x07, "baseline"),  # whose hypervisor hides FMA
        (0x7FFAFBFF, 0x1C0D23AB, 0xE7, "avx2"),  # Knights Landing: no DQ, BW or VL
        (0x7FFEFBFF, 0xD39FFFFB, 0xE7, "avx512"),  # Skylake
        (0x7FFEFBFF, 0xD39FFFFB, 0x07, "avx2"),  # whose system does not save ZMM
    ],
)
def test_an_instruction_set_needs_both_the_cpu_and_the_system(basic, extended, saved, widest):
    assert instruction_sets((basic, extended, saved))[-1] == widest


def test_detection_agrees_with_numpys():
    core = "core" if np.__version__.startswith("1.") else "_core"
    has = import_module(f"numpy.{core}._multiarray_umath").__cpu_features__
    assert ("avx2" in instruction_sets()) == bool(has.get("AVX2") and has.get("FMA3"))
    assert "avx512" not in instruction_sets() or has["AVX512F"]


def test_kernels_keep_to_their_instruction_set_share_openmp_and_avoid_numpys_c_api():
    assert list(AUDIT["kernel_faults"](PACKAGE / "_kernels", CAN_READ_CODE)) == []


@pytest.mark.skipif(not CAN_READ_CODE, reason="needs objdump on x86-64 Linux")
def test_the_audit_finds_a_wide_kernel_under_a_baseline_name(tmp_path):
    shutil.copy(import_module("plsasim._kernels.cpu").__file__, tmp_path / "glove_avx2.so")
    shutil.copy(next(PACKAGE.glob("_kernels/em_avx2.*")), tmp_path / "em_baseline.so")
    faults = sorted(AUDIT["kernel_faults"](tmp_path, True))
    assert [fault.split()[0] for fault in faults] == ["em_baseline", "glove_avx2"]


def test_the_audit_refuses_an_unsound_wheel(tmp_path):
    wheel = tmp_path / "plsasim-1-cp313-cp313-win_amd64.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("plsasim/_kernels/em_baseline.pyd", b"_ARRAY_API" + bytes(30_000_000))
        archive.writestr("plsasim/_kernels/cpu.pyi", "")
    with pytest.raises(SystemExit, match=r"(?s)larger.*bundle.*cpu is missing.*C API.*not linked"):
        AUDIT["main"]([wheel])


def test_numpy_has_no_upper_pin():
    assert re.search(r'"numpy>=[\d.]+",', (ROOT / "pyproject.toml").read_text("utf-8"))


def test_a_clash_of_openmp_runtimes_is_never_silenced():
    sources = [*PACKAGE.rglob("*.py"), ROOT / "pyproject.toml"]
    assert [path for path in sources if b"KMP_DUPLICATE_LIB_OK" in path.read_bytes()] == []
