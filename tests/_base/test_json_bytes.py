import json
import math

import numpy as np
import pytest
from safetensors.numpy import load_file

import plsasim as ps
from plsasim._base import json_bytes

WORDS = [f"word{number}" for number in range(json_bytes.MANY_STRINGS)]
AWKWARD = [*map(chr, range(256)), "ё\u2028😀", '{"$printed":0}', "\\1"]


@pytest.mark.parametrize("more", [AWKWARD, ["\ud800"], [math.inf], [2**70]])
def test_a_long_list_is_printed_as_a_short_one_is(more):
    text = json.dumps(WORDS + more, ensure_ascii=False, separators=(",", ":"))
    assert json_bytes.dump_json(WORDS + more) == text.encode("utf-8", "surrogatepass")


def test_vocabularies_that_were_set_aside_return_to_their_places(tmp_path, monkeypatch):
    terms = [*WORDS, *AWKWARD[-3:]]
    model = ps.TopicModel(2, max_iter=1).fit(np.eye(len(terms)), terms=terms)
    model.rename_topic(0, AWKWARD[-2]).save(tmp_path / "fast")
    monkeypatch.setattr(json_bytes, "MANY_STRINGS", math.inf)
    model.save(tmp_path / "plain")
    fast, plain = (load_file(tmp_path / name)["manifest"].tobytes() for name in ("fast", "plain"))
    assert fast == plain
    assert ps.load(tmp_path / "fast").terms_ == terms
