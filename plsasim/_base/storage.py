"""The one file format: safetensors arrays, a JSON manifest, a version and a checksum."""

import json
import mmap
import zlib
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from plsasim._base.atomic import PathLike, replacing
from plsasim._base.pages import slices

FORMAT_VERSION = 2

# The only classes that a file can name.
_KINDS = {
    "AdaGram": "plsasim.vectors.adagram",
    "Analyzer": "plsasim.text.analyzer",
    "Corpus": "plsasim.text.corpus",
    "Cosine": "plsasim.matching.cosine",
    "CueNetworks": "plsasim.matching.cues",
    "CueWeights": "plsasim.matching.cues",
    "Curation": "plsasim.topics.curation",
    "Decorrelate": "plsasim.topics.regularizers",
    "Features": "plsasim.vectors.starspace_features",
    "Inference": "plsasim.topics.inference",
    "IntentClassifier": "plsasim.matching.intent",
    "Lexicon": "plsasim.text.lexicon",
    "ModelRule": "plsasim.vectors.tematicvec_topics",
    "NearestPairs": "plsasim.phrases.significance",
    "NgramVocabulary": "plsasim.matching.ngrams",
    "PairVocabulary": "plsasim.matching.pair_features",
    "ParaphraseIndex": "plsasim.matching.index",
    "ParaphraseModel": "plsasim.matching.paraphrase",
    "Phraser": "plsasim.phrases.phraser",
    "PhraseSet": "plsasim.phrases.phrase_set",
    "SeedRule": "plsasim.vectors.tematicvec_topics",
    "Segmenter": "plsasim.phrases.topmine",
    "Senses": "plsasim.vectors.adagram_senses",
    "Similarity": "plsasim.matching.similarity",
    "Smooth": "plsasim.topics.regularizers",
    "Sparse": "plsasim.topics.regularizers",
    "Stack": "plsasim.matching.stack",
    "StarSpace": "plsasim.vectors.starspace",
    "Subwords": "plsasim.vectors.subwords",
    "TematicVec": "plsasim.vectors.tematicvec",
    "TopicCosines": "plsasim.matching.tematicvec",
    "Trained": "plsasim.topics.trained",
    "TopicModel": "plsasim.topics.model",
    "Topics": "plsasim.topics.fitted",
    "Trees": "plsasim.matching.boosting",
    "WordVectors": "plsasim.vectors.model",
}
_DTYPES = {"BOOL": "?", "U8": "u1", "I32": "<i4", "I64": "<i8", "U64": "<u8", "F32": "<f4",
           "F64": "<f8"}  # fmt: skip

State = dict[str, Any]
S = TypeVar("S", bound="Storable")


class Storable:
    """An object whose state is JSON values, arrays and other such objects."""

    def _state(self) -> State:
        raise NotImplementedError

    @classmethod
    def _restore(cls: type[S], state: State) -> S:
        """Rebuild the object, checking every shape and index that a kernel will rely on."""
        raise NotImplementedError

    def _use_encoder(self, encoder: Any) -> None:
        """Take back the function that a file cannot hold. `load` calls this, with None if none."""
        if encoder is not None:
            raise ValueError(f"this {type(self).__name__} was made without an encoder: pass none")

    def save(self, path: PathLike) -> None:
        """Write one file for `plsasim.load`. If this fails, an older file at `path` is intact."""
        arrays: dict[str, NDArray[Any]] = {}

        def encode(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                arrays[name := f"array{len(arrays)}"] = np.ascontiguousarray(value)
                return {"$array": name}
            if isinstance(value, np.generic):
                return value.item()
            if isinstance(value, Storable):
                kind = next(c.__name__ for c in type(value).__mro__ if c.__name__ in _KINDS)
                return {"$kind": kind, "state": value._state()}
            raise TypeError(f"cannot save {value!r}: a file holds only plain data")

        manifest = json.dumps(self, default=encode, ensure_ascii=False, separators=(",", ":"))
        arrays["manifest"] = np.frombuffer(manifest.encode("utf-8", "surrogatepass"), np.uint8)
        # One entry, because safetensors writes several in a different order each time.
        metadata = {"plsasim": f"{FORMAT_VERSION} {_checksum(arrays)}"}
        with replacing(path) as temporary:
            try:
                save_file(arrays, temporary, metadata)
            except SafetensorError as error:
                raise OSError(f"cannot write {path}: {error}") from error


def load(path: PathLike, *, encoder: Any = None) -> Any:
    """Open a file that `save` wrote. Its arrays are memory-mapped and read-only.

    A model that was made with an `encoder` needs the same one again.
    """
    loaded = _read(path)
    loaded._use_encoder(encoder)
    return loaded


def _read(path: PathLike) -> Storable:
    file = Path(path).expanduser()
    if file.is_dir():
        raise IsADirectoryError(f"{path} is a folder, not a file saved by plsasim")
    if not file.exists():
        raise FileNotFoundError(f"there is no file {path}")
    try:
        metadata, arrays = _map_arrays(file)
        version, checksum = metadata["plsasim"].split()
        if int(version) <= FORMAT_VERSION:
            if checksum != _checksum(arrays):
                raise ValueError("the checksum does not match")
            return _decode(arrays)
    except (SafetensorError, ValueError, TypeError, LookupError, RecursionError) as error:
        raise ValueError(f"{path} is damaged, or was not saved by plsasim ({error})") from error
    raise ValueError(
        f"{path} has format version {version}, and this plsasim reads up to {FORMAT_VERSION}: "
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
    expect(isinstance(array, np.ndarray) and array.dtype == dtype, f"type of {name}")
    expect(array.ndim == len(shape), f"shape of {name}")
    expect(all(a in (None, b) for a, b in zip(shape, array.shape, strict=True)), f"size of {name}")
    if below is not None:
        for part in slices(array):
            expect(part.min() >= 0 and part.max().item() < below, f"values in {name}")
    return array


def _checksum(arrays: dict[str, NDArray[Any]]) -> str:
    value = 0
    for name, array in sorted(arrays.items()):
        value = zlib.crc32(f"{name} {array.dtype.name} {array.shape}".encode(), value)
        for part in slices(array):
            value = zlib.crc32(part.data, value)
    return f"{value:08x}"


def _map_arrays(path: Path) -> tuple[dict[str, str], dict[str, NDArray[Any]]]:
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    # The library checks the layout, but would hand out copies; these are views of the file.
    with safe_open(path, "numpy"):
        start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    metadata = header.pop("__metadata__", {})
    content = np.frombuffer(data, np.uint8, offset=start)
    return metadata, {
        name: content[slice(*entry["data_offsets"])]
        .view(_DTYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in header.items()
    }


def _decode(arrays: dict[str, NDArray[Any]]) -> Storable:
    def decode(value: State) -> Any:
        if "$array" in value:
            return arrays[value["$array"]]
        if "$kind" in value:
            kind = getattr(import_module(_KINDS[value["$kind"]]), value["$kind"])
            expect(isinstance(value["state"], dict), "state")
            return kind._restore(value["state"])
        return value

    manifest = arrays["manifest"].tobytes().decode("utf-8", "surrogatepass")
    return stored({"manifest": json.loads(manifest, object_hook=decode)}, "manifest", Storable)
