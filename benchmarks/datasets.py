"""The data that the benchmarks run on."""

import gzip
import os
from pathlib import Path

import numpy as np
from scipy import sparse

# Where Debian's dataset-fashion-mnist puts it.
FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


def fashion_mnist():
    """Training images and labels, then test images and labels, as uint8."""

    def read(name, header):
        return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8, -1, header)

    parts = []
    for part in ("train", "t10k"):
        parts.append(read(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 784).copy())
        parts.append(read(f"{part}-labels-idx1-ubyte.gz", 8).copy())
    return parts


def labels(X, rng, classes=2, noise=0.1):
    """From a random linear rule. A share `noise` gets another class, so that no fit converges."""
    y = np.asarray(X @ rng.normal(size=(X.shape[1], classes))).argmax(axis=1)
    others = rng.integers(1, classes, len(y))
    return (y + others * (rng.random(len(y)) < noise)) % classes


def dense(rows, columns, dtype=np.float64, **options):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((rows, columns), dtype=dtype)
    return X, labels(X, rng, **options)


def text_like(rows, columns, each, **options):
    """CSR with `each` non-zeros a row, in uniformly drawn columns."""
    rng = np.random.default_rng(0)
    indices = rng.integers(0, columns, rows * each, dtype=np.int32)
    starts = np.arange(rows + 1, dtype=np.int32) * each
    X = sparse.csr_matrix((rng.normal(size=rows * each), indices, starts), (rows, columns))
    X.sum_duplicates()
    return X, labels(X, rng, **options)


def thin_margin(rows, columns, gap=2e-3):
    """Separable, with no row nearer to the boundary than `gap`."""
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(rows, columns)), rng.normal(size=columns)
    w /= np.linalg.norm(w)
    y = X @ w > 0
    return X + gap * np.where(y, 1, -1)[:, None] * w, y.astype(int)
