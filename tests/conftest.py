import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("PLSASIM_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data_file():
    """Gives the path of a real corpus, or skips the test."""

    def find(name):
        if not (DATA / name).exists():
            pytest.skip(f"needs {name}: set PLSASIM_DATA to the folder that holds it")
        return DATA / name

    return find
