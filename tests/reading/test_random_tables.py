"""Tables with their parts in random places are read rightly or refused, and mostly read."""

import numpy as np

from rosenblatt import InputError

LABELS = [
    ["yes", "no"],
    ["0", "1"],
    ["-1", "1"],
    ["cat", "dog", "eel"],
    ["1", "2", "3"],
    ["是", "否"],
]
FEATURE_NAMES = ["height", "weight", "age", "income", "speed", "depth"]


def random_table(random):
    """Its text, and the X and y that it means."""
    n_rows, n_features = int(random.choice([16, 45, 300])), int(random.integers(2, 6))
    y = random.permutation(np.resize(LABELS[random.integers(len(LABELS))], n_rows))
    X = random.normal(50, 20, (n_rows, n_features)).round(2)
    columns = [
        (name, list(map(str, values))) for name, values in zip(FEATURE_NAMES, X.T, strict=False)
    ]
    label = random.choice(["label", "class", "bought", "kind"])
    columns.insert(random.integers(len(columns) + 1), (label, list(y)))
    if random.random() < 0.6:
        form = random.choice(["{}", "C-{:04}", "#{}a"])
        names = [form.format(row + 1) for row in range(n_rows)]
        columns.insert(random.integers(len(columns) + 1), (random.choice(["id", "user_id"]), names))
    separator = random.choice([",", ";", "\t", " "])
    lines = [separator.join(row) for row in zip(*(cells for _, cells in columns), strict=True)]
    if random.random() < 0.6:
        lines.insert(0, separator.join(name for name, _ in columns))
    for _ in range(random.integers(3)):
        comment = random.choice(["# checked twice", "% a, b; c", "// 2024", ""])
        lines.insert(random.integers(len(lines) + 1), comment)
    return "\n".join(lines) + "\n", X, y


def test_each_is_read_rightly_or_refused(read):
    n_read = 0
    for seed in range(400):
        text, X, y = random_table(np.random.default_rng(seed))
        try:
            data = read(text)
        except InputError:
            continue
        assert np.array_equal(data.X, X) and np.array_equal(data.y.astype(str), y), seed
        n_read += 1
    assert n_read > 200
