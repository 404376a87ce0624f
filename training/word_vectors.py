"""English word vectors, through which a word that no example has still gets weights from the words it resembles."""

from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

SOURCE = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
COMMONEST_WORDS = 12_000


def load_word_vectors() -> dict[str, NDArray[np.float64]]:
    """Centred vectors of length 1, from the model's input table, whose words are in order of frequency."""
    tokens = Path(hf_hub_download(SOURCE, "vocab.txt", revision=REVISION)).read_text("utf-8").split("\n")
    tensors = load_file(hf_hub_download(SOURCE, "model.safetensors", revision=REVISION))
    table = tensors["embeddings.word_embeddings.weight"]
    rows = [row for row, token in enumerate(tokens) if token.isascii() and token.isalpha()][:COMMONEST_WORDS]
    vectors = table[rows].astype(np.float64)
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return {tokens[row]: vector for row, vector in zip(rows, vectors, strict=True)}
