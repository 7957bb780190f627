"""The one file format: safetensors arrays, a JSON manifest, a version and a checksum."""

import io
import json
import math
import os
import re
import zlib
from contextlib import suppress
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from plsasim._base.checks import check_flag
from plsasim._base.runtime.memory import resolve_memory
from plsasim._base.runtime.pages import slices
from plsasim._base.storage.array_files import ArrayFile, file_parts
from plsasim._base.storage.atomic import PathLike, replacing

FORMAT_VERSION = 3
_SIGNATURE = b'{"__metadata__":{"plsasim"'  # after the header's length

# The only classes that a file can name. Their names in files never change.
_KINDS = {
    "AdaGram": "plsasim.vectors.adagram.model.AdaGram",
    "Analyzer": "plsasim.text.analyzer.Analyzer",
    "Checkpoint": "plsasim.topics.training.checkpoints.Checkpoint",
    "Corpus": "plsasim.text.corpus.Corpus",
    "Cosine": "plsasim.matching.paraphrases.cosine.Cosine",
    "CueNetworks": "plsasim.matching.paraphrases.cues.CueNetworks",
    "CueWeights": "plsasim.matching.paraphrases.cues.CueWeights",
    "Curation": "plsasim.topics.results.curation.Curation",
    "Decorrelate": "plsasim.topics.regularizers.Decorrelate",
    "Features": "plsasim.vectors.starspace.features.Features",
    "Inference": "plsasim.topics.results.inference.Inference",
    "IntentClassifier": "plsasim.matching.intents.model.IntentClassifier",
    "Lexicon": "plsasim.text.lexicon.Lexicon",
    "ModelRule": "plsasim.vectors.tematicvec.rules.ModelRule",
    "NearestPairs": "plsasim.phrases.significance.NearestPairs",
    "NgramVocabulary": "plsasim.matching.intents.ngrams.NgramVocabulary",
    "PairVocabulary": "plsasim.matching.paraphrases.pair_features.PairVocabulary",
    "ParaphraseIndex": "plsasim.matching.paraphrases.index.ParaphraseIndex",
    "ParaphraseModel": "plsasim.matching.paraphrases.model.ParaphraseModel",
    "Placement": "plsasim.topics.results.placement.Placement",
    "Plan": "plsasim.topics.results.plan.Plan",
    "Phraser": "plsasim.phrases.phraser.Phraser",
    "PhraseSet": "plsasim.phrases.phrase_set.PhraseSet",
    "SeedRule": "plsasim.vectors.tematicvec.rules.SeedRule",
    "Segmenter": "plsasim.phrases.topmine.Segmenter",
    "SemanticPlan": "plsasim.topics.results.plan.SemanticPlan",
    "Senses": "plsasim.vectors.adagram.senses.Senses",
    "Similarity": "plsasim.matching.paraphrases.similarity.Similarity",
    "Smooth": "plsasim.topics.regularizers.Smooth",
    "Space": "plsasim.semantics.space.Space",
    "Sparse": "plsasim.topics.regularizers.Sparse",
    "Stack": "plsasim.matching.paraphrases.stack.Stack",
    "StarSpace": "plsasim.vectors.starspace.model.StarSpace",
    "Stream": "plsasim.topics.results.online_state.OnlineState",
    "Subwords": "plsasim.vectors.subwords.Subwords",
    "Tally": "plsasim.topics.results.waiting.WaitingCounts",
    "TematicVec": "plsasim.vectors.tematicvec.model.TematicVec",
    "TopicCosines": "plsasim.matching.paraphrases.tematicvec.TopicCosines",
    "Trained": "plsasim.topics.results.state.ModelState",
    "TopicModel": "plsasim.topics.model.TopicModel",
    "Topics": "plsasim.topics.results.topics.Topics",
    "Trees": "plsasim.matching.paraphrases.boosting.Trees",
    "Votes": "plsasim.topics.results.votes.Votes",
    "WordVectors": "plsasim.vectors.model.WordVectors",
}
_KIND_OF = {path: kind for kind, path in _KINDS.items()}
# What code raises on meeting a value of a kind that it was not written for.
_DAMAGE = ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError

State = dict[str, Any]
S = TypeVar("S", bound="Storable")


class SavedPath(str):
    """A path among a loaded model's parameters. The file chose it, so it is never opened."""


class Storable:
    """An object whose state is JSON values, arrays and other such objects."""

    def _state(self: Any) -> State:
        """By default, the fields of a dataclass."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def _restore(cls: type[S], state: State) -> S:
        """Rebuild the object, checking every shape and index that a kernel will rely on."""
        raise NotImplementedError

    def _use_encoder(self, encoder: Any) -> None:
        """Take back the function that a file cannot hold. `load` calls this, with None if none."""
        if encoder is not None:
            raise ValueError(f"this {type(self).__name__} was made without an encoder: pass none")

    def save(self, path: PathLike | IO[bytes]) -> None:
        """Write one file for `plsasim.load`, to a path or to an open binary file.

        If this fails, an older file at the path is intact.
        """
        arrays: dict[str, NDArray[Any]] = {}

        def encode(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                arrays[name := f"array{len(arrays)}"] = np.ascontiguousarray(value)
                return {"$array": name}
            if isinstance(value, np.generic):
                return value.item()
            if isinstance(value, Storable):
                paths = (f"{c.__module__}.{c.__name__}" for c in type(value).__mro__)
                kind = next(_KIND_OF[path] for path in paths if path in _KIND_OF)
                return {"$kind": kind, "state": value._state()}
            raise TypeError(f"cannot save {value!r}: a file holds only plain data")

        manifest = json.dumps(self, default=encode, ensure_ascii=False, separators=(",", ":"))
        arrays["manifest"] = np.frombuffer(manifest.encode("utf-8", "surrogatepass"), np.uint8)
        parts = file_parts(arrays, {"plsasim": f"{FORMAT_VERSION} {_checksum(arrays)}"})
        if not isinstance(path, str | os.PathLike):
            write = _binary_method(path, "write", "save takes a path or a file opened with 'wb'")
            for part in parts:
                while part:  # an unbuffered file may take only some
                    n_taken = write(bytes(part))
                    if n_taken is None and isinstance(path, io.RawIOBase):
                        raise BlockingIOError("cannot save to a non-blocking file")
                    part = part[len(part) if n_taken is None else n_taken :]
            return
        with replacing(path) as temporary:
            try:
                with temporary.open("wb") as file:
                    file.writelines(parts)
            except OSError as error:
                raise OSError(error.errno, f"cannot write {path}: {error.strerror}") from error


def load(
    path: PathLike | bytes | bytearray | memoryview | IO[bytes],
    *,
    encoder: Any = None,
    mmap: bool | None = None,
) -> Any:
    """Open what `save` wrote, checking all of it. Its arrays are read-only.

    Parameters
    ----------
    path : a path, the file's bytes, or an open binary file, which is read to its end
    encoder : callable
        A model that was made with one needs the same one again.
    mmap : bool or None
        Whether to memory-map the arrays of a file given by its path, which must then never be
        written into. None maps only a file that is larger than half of the machine's memory.
    """
    loaded = load_without_encoder(path, mmap)
    loaded._use_encoder(encoder)
    return loaded


def load_without_encoder(path: Any, mmap: bool | None = None) -> Any:
    mmap = None if mmap is None else check_flag("mmap", mmap)
    file, name = _open(path)
    with file:
        if isinstance(file, io.BytesIO):
            if mmap:
                raise ValueError("mmap=True needs the path of a regular file")
            mmap = False
        return _read(file, name, mmap)


def is_saved(path: Path) -> bool:
    """Whether `save` seems to have written the file. A pipe is left unread."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(8 + len(_SIGNATURE))[8:] == _SIGNATURE


def saved_kind(path: Path) -> str | None:
    """The name of the class that was saved in a file, without loading it."""
    if not is_saved(path):
        return None
    with path.open("rb") as file, suppress(*_DAMAGE):
        start = ArrayFile(file).read("manifest", mapped=True)[:64].tobytes()
        return re.findall(rb'"\$kind": ?"(\w+)"', start)[0].decode()
    return None


def _open(source: Any) -> tuple[IO[bytes], str]:
    """A seekable file of our own, and what messages call it."""
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(bytes(source)), "the data given to load"
    if not isinstance(source, str | os.PathLike):
        read = _binary_method(source, "read", "load takes a path, bytes or a file opened with 'rb'")
        name = getattr(source, "name", None)
        name = name if name and isinstance(name, str) else "the file given to load"
        return io.BytesIO(read()), name
    path = Path(source).expanduser()
    if path.is_dir():
        raise IsADirectoryError(f"{source} is a folder, not a file saved by plsasim")
    if not path.exists():
        raise FileNotFoundError(f"there is no file {source}")
    return io.BytesIO(path.read_bytes()) if path.is_fifo() else path.open("rb"), str(source)


def _binary_method(file: Any, name: str, wanted: str) -> Any:
    if isinstance(file, io.TextIOBase) or not hasattr(file, name):
        raise TypeError(f"{wanted}, not {file!r:.80}")
    return getattr(file, name)


def _read(file: IO[bytes], name: str, mmap: bool | None) -> Storable:
    try:
        source = ArrayFile(file)
        version, checksum = source.metadata["plsasim"].split()
        if int(version) <= FORMAT_VERSION:
            # Nothing that later happens to the file can crash a copy, or change what was checked.
            is_mapped = source.size > resolve_memory(None) if mmap is None else mmap
            arrays = {each: source.read(each, mapped=is_mapped) for each in source}
            if checksum != _checksum(arrays):
                raise ValueError("the checksum does not match")
            return _decode(arrays)
    except _DAMAGE as error:
        raise ValueError(
            f"{name} is damaged, or was not saved by plsasim ({error!s:.300})"
        ) from error
    raise ValueError(
        f"{name} has format version {version}, and this plsasim reads up to {FORMAT_VERSION}: "
        "upgrade plsasim to open it"
    )


def expect(condition: Any, what: str) -> None:
    if not condition:
        raise ValueError(f"invalid {what}")


def stored(state: State, name: str, kind: type[S]) -> S:
    expect(isinstance(state[name], kind), name)
    return state[name]


def stored_strings(state: State, name: str, length: int | None = None) -> list[str]:
    strings = state[name]
    expect(isinstance(strings, list) and set(map(type, strings)) <= {str}, name)
    expect(length in (None, len(strings)), f"length of {name}")
    return strings


def stored_array(
    state: State,
    name: str,
    dtype: DTypeLike,
    shape: tuple[int | None, ...] = (None,),
    below: float | None = None,
) -> NDArray[Any]:
    """An array of this type and shape (None is any size), with values from 0 to under `below`."""
    array = state[name]
    if isinstance(array, np.ndarray) and (array.dtype, dtype) == (np.int32, np.int64):
        array = state[name] = array.astype(np.int64)  # NumPy 1's default integers on Windows
        array.flags.writeable = False
    expect(isinstance(array, np.ndarray) and array.dtype == dtype, f"type of {name}")
    expect(array.ndim == len(shape), f"shape of {name}")
    expect(all(a in (None, b) for a, b in zip(shape, array.shape, strict=True)), f"size of {name}")
    if below is not None:
        for part in slices(array):
            expect(part.min() >= 0 and part.max().item() < below, f"values in {name}")
    return array


def stored_weights(
    state: State, name: str, shape: tuple[int | None, ...], limit: float = math.inf
) -> NDArray[np.float32]:
    """Floats that are nearer to 0 than `limit`, and so not NaN."""
    array = stored_array(state, name, np.float32, shape)
    for part in slices(array):
        expect(-limit < part.min() and part.max() < limit, f"values in {name}")
    return array


def saved_paths(parameter: Any) -> Any:
    """A loaded parameter that may name a file or a list of them."""
    if isinstance(parameter, list):
        return list(map(saved_paths, parameter))
    return SavedPath(parameter) if isinstance(parameter, str) else parameter


def _checksum(arrays: dict[str, NDArray[Any]]) -> str:
    value = 0
    for name, array in sorted(arrays.items()):
        value = zlib.crc32(f"{name} {array.dtype.name} {array.shape}".encode(), value)
        for part in slices(array):
            value = zlib.crc32(part.data, value)
    return f"{value:08x}"


def _decode(arrays: dict[str, NDArray[Any]]) -> Storable:
    def decode(value: State) -> Any:
        if "$array" in value:
            return arrays.pop(value["$array"])  # once, or a small file could ask for much work
        if "$kind" in value:
            module, _, name = _KINDS[value["$kind"]].rpartition(".")
            kind = getattr(import_module(module), name)
            expect(isinstance(value["state"], dict), "state")
            return kind._restore(value["state"])
        return value

    manifest = arrays.pop("manifest").tobytes().decode("utf-8", "surrogatepass")
    return stored({"manifest": json.loads(manifest, object_hook=decode)}, "manifest", Storable)
