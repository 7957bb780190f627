"""The sentence encoders that the tables imitate, run with 8-bit weights on CTranslate2."""

from pathlib import Path

import ctranslate2
import numpy as np
from transformers import AutoTokenizer

TEACHERS = {
    "en": "sentence-transformers/all-MiniLM-L6-v2",
    "ru": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
SHARD, BATCH, MAX_TOKENS = 50_000, 64, 128


class Teacher:
    def __init__(self, language: str, cache: Path) -> None:
        self.language, self.cache = language, cache
        converted = cache / f"teacher-{language}"
        if not converted.exists():
            converter = ctranslate2.converters.TransformersConverter(TEACHERS[language])
            converter.convert(str(converted), quantization="int8")
        self.encoder = ctranslate2.Encoder(str(converted), compute_type="int8")
        self.tokenizer = AutoTokenizer.from_pretrained(TEACHERS[language])

    def __call__(self, texts: list[str]) -> np.ndarray:
        tokens = self.tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        lengths = np.array(list(map(len, tokens)))
        vectors = np.empty((len(texts), 384), np.float32)
        for length in np.unique(lengths):  # so that nothing is padded
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, -(-len(rows) // BATCH)):
                output = self.encoder.forward_batch([tokens[row] for row in batch])
                vectors[batch] = np.array(output.last_hidden_state).mean(axis=1)
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)

    def remembered(self, name: str, texts: list[str]) -> np.ndarray:
        """Shards stay in the cache, so a run that was stopped goes on where it was."""
        shards = []
        for start in range(0, len(texts), SHARD):
            path = self.cache / f"{name}-{self.language}-{start:07}.npy"
            if not path.exists():
                np.save(path, self(texts[start : start + SHARD]))
            shards.append(np.load(path))
        return np.concatenate(shards)
