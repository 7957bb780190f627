"""Builds every csrc/*/NAME.pyx into plsasim._kernels.NAME."""

import multiprocessing
import os
import platform
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("csrc")
FOLDERS = sorted(str(path) for path in SOURCES.iterdir() if path.is_dir())
GENERATED = Path("build", "cython")
# Cython's memoryview code, which would otherwise be most of each kernel's size and build time.
SHARED = "plsasim._kernels._shared"
TARGET = sysconfig.get_platform()
MSVC, MACOS = TARGET.startswith("win"), TARGET.startswith("macosx")
if MACOS:
    # One architecture even for a universal Python: libomp and the SIMD flags suit only one.
    TARGET = os.environ.setdefault("ARCHFLAGS", f"-arch {platform.machine()}").strip()
X86 = TARGET.endswith(("x86_64", "amd64"))

# Kernels compiled once per instruction set, as NAME_SET; plsasim._base.runtime.simd picks one.
VECTORISED = {
    "hidden_layer", "cues", "em", "glove", "word2vec", "nearest", "adagram", "starspace",
    "text_vectors",
}  # fmt: skip
INSTRUCTION_SETS: dict[str, list[str]] = {"baseline": []}
if X86:
    INSTRUCTION_SETS["avx2"] = ["/arch:AVX2"] if MSVC else ["-mavx2", "-mfma"]
    INSTRUCTION_SETS["avx512"] = ["/arch:AVX512"] if MSVC else ["-mavx512f", "-mavx2", "-mfma"]

if MSVC:
    COMPILE, LINK = ["/O2", "/openmp"], []
elif MACOS:
    BREW = os.environ.get("HOMEBREW_PREFIX", "/usr/local" if X86 else "/opt/homebrew")
    LIBOMP = os.environ.get("LIBOMP_PREFIX", f"{BREW}/opt/libomp")
    COMPILE = ["-O3", "-g0", "-Xpreprocessor", "-fopenmp", f"-I{LIBOMP}/include"]
    LINK = [f"-L{LIBOMP}/lib", "-lomp", f"-Wl,-rpath,{LIBOMP}/lib", "-Wl,-headerpad,0x1000"]
else:
    COMPILE, LINK = ["-O3", "-g0", "-fno-math-errno", "-fopenmp"], ["-fopenmp"]
# Unlike CFLAGS, these come last, and so can override the above.
COMPILE += os.environ.get("PLSASIM_CFLAGS", "").split()

# Python builds with -fwrapv, which costs the vectorised loops their simplest addressing.
LOOPS = [] if MSVC else ["-fno-wrapv"]

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}


def extension(source: Path, flags: list[str]) -> Extension:
    return Extension(
        f"plsasim._kernels.{source.stem}",
        [source.as_posix()],
        include_dirs=FOLDERS,
        depends=[header.as_posix() for header in SOURCES.glob("*/*.h")],
        extra_compile_args=COMPILE + flags,
        extra_link_args=LINK,
    )


def alias(source: Path, instruction_set: str) -> Path:
    """Cython names a module after its file, so each build of a kernel needs a file of its own."""
    path = GENERATED / f"{source.stem}_{instruction_set}.pyx"
    if not path.exists():
        path.write_text(f'include "{source.name}"\n', encoding="utf-8")
    return path


def extensions(sources: list[Path]) -> list[Extension]:
    modules = [Extension(SHARED, [], extra_compile_args=COMPILE, extra_link_args=LINK)]
    GENERATED.mkdir(parents=True, exist_ok=True)
    for source in sources:
        if source.stem in VECTORISED:
            modules += [extension(alias(source, n), f + LOOPS) for n, f in INSTRUCTION_SETS.items()]
        else:
            modules.append(extension(source, []))
    return cythonize(
        modules,
        build_dir=str(GENERATED),
        include_path=FOLDERS,
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED,
        # Workers that are not forked would run this script again.
        nthreads=os.cpu_count() if multiprocessing.get_start_method() == "fork" else 0,
    )


if __name__ == "__main__":
    setup(
        ext_modules=extensions(sorted(SOURCES.glob("*/*.pyx"))),
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
