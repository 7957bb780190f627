import numpy as np
import pytest
from scipy.sparse import csr_matrix, hstack

import plsasim as ps
from tests.samples import planted

COUNTS = planted(n_documents=80, n_terms=60)[1]
COUNTS = COUNTS[:, np.unique(COUNTS.indices)]
N_UNUSED = 20_000
WIDE = hstack([csr_matrix((80, N_UNUSED)), COUNTS], "csr")
TERMS = [f"term{column}" for column in range(WIDE.shape[1])]


@pytest.mark.parametrize(
    "options",
    [{}, {"algorithm": "wntm"}, {"n_background": 1, "seeds": {"first": [TERMS[-1]]}}],
)
@pytest.mark.parametrize("given_start", [False, True])
def test_unused_columns_leave_the_topics_as_they_are(options, given_start, tmp_path):
    start = np.random.default_rng(0).random((4, len(TERMS)))
    narrow, wide = (
        ps.TopicModel(4, **options).fit(
            WIDE[:, first:], terms=TERMS[first:], start=start[:, first:] if given_start else None
        )
        for first in (N_UNUSED, 0)
    )
    wide.save(tmp_path / "model")
    wide = ps.load(tmp_path / "model")
    unused, used = np.split(wide.components_, [N_UNUSED], axis=1)
    np.testing.assert_allclose(used, narrow.components_, rtol=0.011)
    assert 0 < unused.min() <= unused.max() < used.min()
    if "algorithm" not in options:
        np.testing.assert_allclose(wide.transform(WIDE), narrow.transform(COUNTS), atol=1e-4)


def test_a_users_regulariser_sees_every_column():
    class Lift(ps.Regularizer):
        def term_offsets(self, state):
            return 1000.0 * np.eye(len(TERMS), 1)

    model = ps.TopicModel(2, regularizers=[Lift()], max_iter=3).fit(WIDE, terms=TERMS)
    assert model.top_terms(1, distinct=False)[0] == ["term0"]
