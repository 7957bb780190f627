"""Loads the OpenMP runtime, with threads that soon go to sleep when they have to wait.

By default they spin for milliseconds. On a shared machine the thread that they wait for is often
not running, and they burn the very time that it needs.
"""

import os

# GNU's and LLVM's runtimes read these once, as they start. This much covers a step of Python.
_BRIEF_WAITS = {"GOMP_SPINCOUNT": "10000", "KMP_BLOCKTIME": "0"}

_is_chosen = not os.environ.keys().isdisjoint({"OMP_WAIT_POLICY", *_BRIEF_WAITS})
_settings = {} if _is_chosen else _BRIEF_WAITS
os.environ.update(_settings)
try:
    from plsasim._kernels import threads as kernel

    kernel.allowed_threads()  # LLVM's starts with the first call
finally:
    for _name in _settings:
        del os.environ[_name]
