"""The algorithms in plain Python, with nothing done for speed: the oracle for the engine."""

from dataclasses import dataclass, field

import numpy as np

from rosenblatt.engine import seeds


@dataclass
class Run:
    """Each weight vector ends with its bias."""

    start: list
    steps: list = field(default_factory=list)  # the vectors after each step
    mistakes: list = field(default_factory=list)  # for each pass
    losses: list = field(default_factory=list)

    @property
    def last(self):
        return np.array(self.steps[-1] if self.steps else self.start)


def score(w, x):
    total = 0.0
    for wj, xj in zip(w[:-1], x, strict=True):
        total += wj * xj
    return total + w[-1]


def predict(W, x):
    scores = [score(w, x) for w in W]
    return int(scores[0] >= 0) if len(W) == 1 else scores.index(max(scores))


def corrections(W, x, label, multiclass, margin):
    """(vector, sign, loss) for each vector that this row changes."""
    scores = [score(w, x) for w in W]
    low, high = margin if isinstance(margin, tuple) else (margin, margin)
    if len(W) > 1 and multiclass == "joint":
        rival = max((c for c in range(len(W)) if c != label), key=scores.__getitem__)
        gap = scores[label] - scores[rival]
        return [(label, 1, high - gap), (rival, -1, 0)] if gap <= high else []
    signs = [1 if label == (c if len(W) > 1 else 1) else -1 for c in range(len(W))]
    needs = [high if sign > 0 else low for sign in signs]
    return [
        (c, sign, need - sign * s)
        for c, (sign, need, s) in enumerate(zip(signs, needs, scores, strict=True))
        if sign * s <= need
    ]


def run(
    X,
    y,
    *,
    max_iter,
    order="cyclic",
    shuffle=False,
    random_state=0,
    eta0=1.0,
    margin=0.0,
    multiclass="joint",
    fit_intercept=True,
    max_updates=None,
    sample_weight=None,
    start=None,
):
    X, y = np.asarray(X, float).tolist(), np.asarray(y).tolist()
    k = max(y) + 1
    W = start or [[0.0] * (len(X[0]) + 1) for _ in range(k if k > 2 else 1)]
    weight = [1.0] * len(y) if sample_weight is None else list(sample_weight)
    visits = np.array([i for i in range(len(y)) if weight[i]], np.uint32)
    generator, result = seeds.generator(random_state), Run(W)
    for _ in range(max_iter):
        if shuffle and order == "cyclic":
            seeds.shuffle(visits, generator)
        result.mistakes.append(0)
        result.losses.append(0.0)
        position = 0
        while position < len(visits) and result.mistakes[-1] < len(visits):
            i = visits[position]
            position += 1
            changes = corrections(W, X[i], y[i], multiclass, margin)
            W = list(W)
            for c, sign, loss in changes:
                step = sign * eta0 * weight[i]
                inputs = [*X[i], float(fit_intercept)]
                W[c] = [wj + step * xj for wj, xj in zip(W[c], inputs, strict=True)]
                result.losses[-1] += loss
            if changes or order == "cyclic":
                result.steps.append(W)
            if changes:
                result.mistakes[-1] += 1
                position = 0 if order == "first" else position
                if sum(result.mistakes) == max_updates:
                    return result
        if not result.mistakes[-1]:
            break
    return result


def votes(result, x, multiclass="joint"):
    if len(result.start) > 1 and multiclass == "joint":
        return np.mean([np.eye(len(W))[predict(W, x)] for W in result.steps], axis=0)
    return np.mean([[1 if score(w, x) >= 0 else -1 for w in W] for W in result.steps], axis=0)


def errors(W, X, y):
    return sum(predict(W, x) != label for x, label in zip(X.tolist(), y, strict=True))


def planes(model):
    """A fitted model's vectors, laid out as a run's."""
    return np.column_stack([model.coef_, model.intercept_])


def problem(seed, kind="ties", n=30, d=5, k=2):
    """Data that is hard on a fast sum. Every class occurs."""
    rng = np.random.default_rng(seed)
    X = {
        "whole": lambda: rng.integers(-2, 3, (n, d)).astype(float),
        # Sums of tenths cancel to a residue whose sign depends on the order of summing.
        "ties": lambda: rng.integers(-2, 3, (n, d)) * 0.1,
        "normal": lambda: rng.normal(size=(n, d)),
        "scales": lambda: rng.integers(-1, 2, (n, d)) * 10.0 ** rng.choice([-9, 0, 9], d),
    }[kind]()
    return X, rng.permutation(np.arange(n) % k)
