"""The neural peer: all-MiniLM-L6-v2 on ONNX Runtime. Needs onnxruntime, tokenizers>=1 and
huggingface_hub.
"""

from collections.abc import Sequence

import numpy as np
from harness import THREADS

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256  # as in sentence-transformers
BATCH = 32


class MiniLM:
    """Call it with texts to get unit vectors. The first use downloads it from Hugging Face."""

    def __init__(self, n_threads: int = THREADS, weights: str = "onnx/model.onnx") -> None:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = n_threads
        self.session = onnxruntime.InferenceSession(
            hf_hub_download(REPOSITORY, weights), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]
        order = np.argsort([len(ids) for ids in tokens], kind="stable")  # next to no padding
        vectors = np.empty((len(tokens), 384), np.float32)
        for start in range(0, len(tokens), BATCH):
            batch = order[start : start + BATCH]
            lengths = np.array([len(tokens[i]) for i in batch])
            mask = np.arange(lengths[-1]) < lengths[:, None]
            ids = np.zeros(mask.shape, np.int64)
            ids[mask] = np.concatenate([tokens[i] for i in batch])
            inputs = {
                "input_ids": ids,
                "attention_mask": mask.astype(np.int64),
                "token_type_ids": np.zeros_like(ids),
            }
            states = self.session.run(None, inputs)[0]
            vectors[batch] = (mask[:, None].astype(np.float32) @ states)[:, 0]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
