"""Checks what wheels hold, without installing them: python scripts/audit_wheel.py WHEEL..."""

import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

LARGEST = 30_000_000
RUNTIME = r"(libgomp|libomp|vcomp140)[-\w]*\.(so|dylib|dll)"
# Every AVX instruction starts with v, or with k for AVX-512's masks; the rest came after SSE2.
NEWER_THAN_BASELINE = re.compile(
    r"^ *[0-9a-f]+:\s+(v\w+|k\w+|andn|bzhi|lzcnt|movbe|mulx|popcnt|rorx|s[ah][lr]x)[lq]?\s", re.M
)


def newer_instructions(module: Path) -> set[str]:
    command = ["objdump", "--disassemble", "--no-show-raw-insn", module]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return set(NEWER_THAN_BASELINE.findall(listing))


def kernel_faults(folder: Path, read_code: bool) -> Iterator[str]:
    modules = {m.name.split(".")[0]: m for m in [*folder.glob("*.so"), *folder.glob("*.pyd")]}
    for stub in folder.glob("[a-z]*.pyi"):
        if not {stub.stem, f"{stub.stem}_baseline"} & modules.keys():
            yield f"the kernel {stub.stem} is missing"
    for name, module in modules.items():
        content = module.read_bytes()
        if b"_ARRAY_API" in content:
            yield f"{name} uses NumPy's C API, which ties it to some versions of NumPy"
        if name == "em_baseline" and not re.search(RUNTIME.encode(), content, re.I):
            yield f"{name} is not linked to a shared OpenMP runtime"
        if read_code and bool(found := newer_instructions(module)) != ("_avx" in name):
            yield f"{name} has the wrong instruction set: {sorted(found) or 'the baseline'}"


def faults(wheel: Path, unpacked: Path) -> Iterator[str]:
    if wheel.stat().st_size > LARGEST:
        yield f"it is larger than {LARGEST:,} bytes"
    runtimes = [file.name for file in unpacked.rglob("*") if re.match(RUNTIME, file.name, re.I)]
    if len(runtimes) != 1:
        yield f"it must bundle one OpenMP runtime, not {runtimes}"
    # Elsewhere, compilers put jump tables among the code, and a listing would misread them.
    read_code = "linux" in wheel.stem and wheel.stem.endswith("x86_64")
    yield from kernel_faults(unpacked / "plsasim" / "_kernels", read_code)


def main(wheels: list[str]) -> None:
    for wheel in map(Path, wheels):
        with zipfile.ZipFile(wheel) as archive, tempfile.TemporaryDirectory() as unpacked:
            archive.extractall(unpacked)
            if found := list(faults(wheel, Path(unpacked))):
                sys.exit("\n".join(f"{wheel.name}: {fault}" for fault in found))
        print(f"{wheel.name}: {wheel.stat().st_size / 1e6:.1f} MB, sound")


if __name__ == "__main__":
    main(sys.argv[1:])
