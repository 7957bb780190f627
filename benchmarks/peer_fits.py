"""The peers' fits for topics.py. They take hours, so they are kept in build/benchmarks/topics."""

import json
import shutil
import tempfile
import venv
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import HERE, THREADS, run
from mallet import train_mallet
from topic_scores import Split, score_topics


class Fit(NamedTuple):
    topics: np.ndarray  # topics x terms
    seconds: float
    passes: int = 0
    tops: np.ndarray | None = None  # each training document's topic, if not by the shared fold-in


def peer_python(given: Path | None) -> Path:
    if given:
        return given
    folder = HERE.parent / ".venv-peers"
    if not folder.exists():
        venv.create(folder, with_pip=True)
    run([folder / "bin/python", "-m", "pip", "install", "-r", HERE / "peer-requirements.txt"])
    return folder / "bin/python"


def peer_fits(
    python: Path, home: Path, peer: str, n_topics: int, seed: int, *stops: int, seconds: int = 10**6
) -> list[Fit]:
    """The peer's topics after each of `stops` passes over `home`/train.npz, within `seconds`."""
    folder = home / f"{peer}, {n_topics} topics, seed {seed}"
    if not (points := folder / "points.jsonl").exists():
        folder.mkdir(exist_ok=True)
        shutil.copy(home / "train.npz", folder)
        settings = [peer, n_topics, THREADS, seed, seconds, *stops]
        done = run([python, "-W", "ignore", HERE / "topic_peers.py", *settings], cwd=folder)
        points.write_text(done.output, encoding="utf-8")
    return [
        Fit(np.load(folder / point["file"]), point["seconds"], point["passes"])
        for point in map(json.loads, points.read_bytes().splitlines())
    ]


def bertopic_fits(python: Path, home: Path, texts: list[str], n_topics: int) -> list[Fit]:
    paths = [home / f"bertopic {n_topics} topics, seed {seed}.npz" for seed in range(3)]
    if not paths[-1].exists():
        (home / "texts.json").write_text(json.dumps(texts), encoding="utf-8")
        run([python, HERE / "topic_bertopic.py", len(paths), 20, 100], cwd=home)
    saved = map(np.load, paths)
    return [Fit(one["topics"], float(one["seconds"]) / THREADS, 0, one["tops"]) for one in saved]


def mallet_seconds(
    mallet: Path, home: Path, split: Split, n_topics: int, goal: float, most: float
) -> float:
    """Until MALLET's perplexity is as low as `goal`; infinite if that takes over `most`."""
    if (path := home / f"MALLET, {n_topics} topics.json").exists():
        return json.loads(path.read_bytes())
    points = []
    with tempfile.TemporaryDirectory() as folder:
        for _, seconds, topics in train_mallet(mallet, split.train, n_topics, Path(folder)):
            points.insert(0, (score_topics(topics, split)["perplexity"], 1 / seconds))
            if points[0][0] <= goal or seconds >= most:
                break
    # Between two checkpoints, perplexity is taken to fall as 1 / time: quickly at first.
    seconds = 1 / np.interp(goal, *zip(*points[:2], strict=True))
    seconds = seconds if points[0][0] <= goal else np.inf
    path.write_text(json.dumps(seconds), encoding="utf-8")
    return seconds
