import numpy as np
import pytest

from plsasim._base.runtime.aligned import aligned_zeros, zero_rows


@pytest.mark.parametrize("shape", [(1,), (3, 5), (2, 7, 100)])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_zeros_start_a_cache_line(shape, dtype):
    for array in [aligned_zeros(shape, dtype) for _ in range(8)]:
        assert (array.shape, array.dtype, array.ctypes.data % 64) == (shape, dtype, 0)
        assert array.flags.writeable and array.flags.c_contiguous and not array.any()


@pytest.mark.parametrize(("n_rows", "width", "stride"), [(0, 5, 16), (3, 16, 16), (3, 17, 32)])
def test_rows_fill_whole_cache_lines(n_rows, width, stride):
    assert zero_rows(n_rows, width).shape == (n_rows, stride)
