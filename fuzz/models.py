"""Saved files: `load` refuses one by name, or what it returns can be used."""

import io
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import atheris

from fuzz.harness import fuzz, may_refuse, tally

with atheris.instrument_imports(include=["plsasim"]):
    import plsasim as ps
    from plsasim._base.storage.file_format import _KINDS, FORMAT_VERSION

    for module in (path.rpartition(".")[0] for path in _KINDS.values()):
        __import__(module)

from fuzz.mutation import BAIT, mutate, pack, unpack
from tests._base.test_released import RELEASED
from tests.samples import RUSSIAN_THEMES, THEMES, planted

SEEDS = [path.read_bytes() for path in sorted(RELEASED.glob(f"*-{FORMAT_VERSION}.plsasim"))]
TEXTS = [
    " ".join(lines[1] for lines in THEMES.values()) + " Fish swim near the river bank.",
    " ".join(lines[1] for lines in RUSSIAN_THEMES.values()) + " Суп и каша.",
    "How can one repair the car?",
    "",
]
PAIRS = [(TEXTS[2], "How do I fix my car?"), (TEXTS[0], TEXTS[1]), (TEXTS[0], "A bank loan.")]
PAGE = Path(sys.argv[1], "report.html")
CHECKPOINT = Path(sys.argv[1], "checkpoint")
COUNTS = planted(2, 6, 8)[1]

Use = Callable[[Any], Any]
# The first is always tried, and one of the others.
USES: dict[str, list[Use]] = {
    "Analyzer": [lambda a: list(ps.Corpus.from_texts(TEXTS, analyzer=a))],
    "Checkpoint": [lambda checkpoint: resume(checkpoint)],
    "Corpus": [
        lambda c: (list(c), list(c[::-1]), dict(c.columns), c.to_matrix(), c.lengths()),
        lambda c: ps.TopicModel(2, min_count=1, max_iter=2).fit(c).top_terms(),
        lambda c: ps.Phraser(min_count=1, threshold=0).fit_transform(c),
        lambda c: ps.WordVectors(dim=2, epochs=1, min_count=1).fit(c),
        lambda c: ps.coherence([["bank", "rate"]], c),
    ],
    "Phraser": [lambda m: (list(m.transform(TEXTS)), m.get_feature_names_out())],
    "TopicModel": [
        lambda m: (m.top_terms(), m.topic_names_, m.modalities_, m.transform(TEXTS)),
        lambda m: (m.sample(2, 5), m.perplexity(TEXTS)),
        lambda m: m.reset_topics().merge_topics([0, 1]).transform(TEXTS),
        lambda m: m.partial_fit(TEXTS).transform(TEXTS),
        lambda m: ps.write_report(m, TEXTS, PAGE),
    ],
    "WordVectors": [
        lambda m: (len(m), m.analogy(*m.words_[:1] * 3), m.neighbours(m.words_[:1] * 6), m["x"]),
        lambda m: (m.embed(TEXTS), m.embed(TEXTS, "idf")),
    ],
    "AdaGram": [lambda m: (m.senses(m.words_[0]), m.disambiguate_all(m.words_[0], TEXTS))],
    "StarSpace": [lambda m: (m.rank(TEXTS, TEXTS), m.predict_top(TEXTS), m.predict_proba(TEXTS))],
    "TematicVec": [lambda m: (m.pair_features(TEXTS, TEXTS[::-1]), m.neighbours("bank"))],
    "ParaphraseModel": [
        lambda m: (m.similarity(PAIRS), m.predict(PAIRS), m.held_out_scores_),
        lambda m: (m.find_duplicates(TEXTS), m.threshold_for(0.5)),
    ],
    "ParaphraseIndex": [lambda index: (index.search_all(TEXTS), index.match(TEXTS[2]))],
    "IntentClassifier": [lambda m: (m.predict(TEXTS), m.top_k(TEXTS), m.explain(TEXTS[2]))],
}


def check(recipe: bytes) -> None:
    """The first byte picks a file, and each four after it seed a change, kept if it loads."""
    content, loaded = SEEDS[sum(recipe[:1]) % len(SEEDS)], None
    for start in range(1, len(recipe), 4):
        changed = mutated(content, Random(recipe[start : start + 4]))
        tally["files"] += 1
        try:
            loaded, content = ps.load(changed), changed
        except ValueError as error:
            assert "the data given to load" in str(error) or "needs its encoder" in str(error)
    if loaded is None:
        return
    tally[kind := type(loaded).__name__] += 1
    first, *others = USES.get(kind, [repr])
    others += [repr, lambda loaded: loaded.save(io.BytesIO())]
    for use in (first, others[zlib.crc32(recipe) % len(others)]):
        with may_refuse():
            use(loaded)


def mutated(content: bytes, random: Random) -> bytes:
    if random.random() < 0.05:  # the header, which the checksum covers only in part
        at = random.randrange(8 + int.from_bytes(content[:8], "little"))
        return content[:at] + bytes([random.choice(b'019-e.,"[]{} \0\xff')]) + content[at + 1 :]
    tree = unpack(content)
    for _ in range(random.choice([1, 1, 1, 2])):
        mutate(tree, lambda: unpack(random.choice(SEEDS)), random)
    return pack(tree)


class Stop(ps.Regularizer):
    def __init__(self, iteration: int | None) -> None:
        self.iteration = iteration

    def term_offsets(self, state: ps.TrainingState) -> None:
        assert state.iteration >= 0
        if state.iteration == self.iteration:
            raise InterruptedError


def fit(stop: int | None = None) -> Any:
    model = ps.TopicModel(2, max_iter=4, regularizers=[Stop(stop)])
    return model.fit(COUNTS, checkpoint=CHECKPOINT, checkpoint_every=0 if stop else 1e9)


def resume(checkpoint: Any) -> None:
    checkpoint.save(CHECKPOINT)
    fit().top_terms()


def watch(event: str, arguments: tuple[Any, ...]) -> None:
    is_watched = event.startswith(("open", "import", "compile", "os.", "glob.", "subprocess."))
    assert not (is_watched and BAIT in str(arguments[:1])), f"a file's value reached {event}"


if __name__ == "__main__":
    CHECKPOINT.unlink(missing_ok=True)
    with suppress(InterruptedError):
        fit(stop=2)
    SEEDS.append(CHECKPOINT.read_bytes())
    sys.addaudithook(watch)
    fuzz(check, [bytes([number] * 5) for number in range(len(SEEDS))], "-max_len=17")
