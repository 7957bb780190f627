import zlib

import numpy as np
import pytest

from plsasim._kernels.checksum import crc32

DATA = np.random.default_rng(0).integers(256, size=100_000, dtype=np.uint8)
SIZES = [0, 1, 4800, *range(9599, 9666), *range(23_999, 24_066), 43_200, 99_997]


@pytest.mark.parametrize("value", [0, 0x12345678, 0xFFFFFFFF])
@pytest.mark.parametrize("start", [0, 3])
def test_it_is_zlibs_on_each_side_of_a_line_and_of_a_block(start, value):
    parts = [DATA[start : start + size] for size in SIZES]
    assert [crc32(part, value) for part in parts] == [zlib.crc32(part, value) for part in parts]
