"""Wrote the files in this folder, with rosenblatt 0.1.0. Never run it with a later version."""

import json
import pickle
import warnings
from pathlib import Path

import joblib
import numpy as np
from scipy import sparse

import rosenblatt

warnings.simplefilter("ignore")
folder, rng = Path(__file__).parent, np.random.default_rng(0)
X = rng.integers(-4, 5, (24, 3)) * (rng.random((24, 3)) < 0.8) / 2
labels = {2: rng.choice(["no", "yes"], 24), 3: rng.choice([1, 5, 9], 24)}
variants = [(name, {}) for name in rosenblatt.__all__ if name.endswith("Perceptron")]
variants += [("Perceptron", {"penalty": kind, "alpha": 0.01}) for kind in ("l2", "elasticnet")]
variants += [("KernelPerceptron", {"kernel": "poly", "gamma": 1.0, "average": False})]
cases = [(2, "dense", "fit"), (3, "sparse", "fit"), (2, "sparse", "online"), (3, "dense", "online")]


def rows(layout):
    return X if layout == "dense" else sparse.csr_array(X)


def shown(model, layout):
    names = ("coef_", "intercept_", "dual_coef_", "n_updates_", "t_")
    found = {name: getattr(model, name) for name in names if hasattr(model, name)}
    found |= {name: getattr(model, name)(rows(layout)) for name in ("predict", "decision_function")}
    return {name: np.asarray(value).tolist() for name, value in found.items()}


models, expected = {}, {}
for name, params in variants:
    for k, layout, how in cases:
        model = getattr(rosenblatt, name)(max_iter=3, eta0=0.25, **params)
        if how == "fit":
            model.fit(rows(layout)[:12], labels[k][:12])
        else:
            for part in (slice(0, 10), slice(10, 11), slice(11, 12)):
                model.partial_fit(rows(layout)[part], labels[k][part])
        key = " ".join(map(str, [name, *params.values(), k, layout, how]))
        models[key] = model
        expected[key] = {"k": k, "layout": layout, "params": model.get_params()}
(folder / "models.pickle").write_bytes(pickle.dumps(models))
joblib.dump(models, folder / "models.joblib")
for key, model in models.items():
    case = expected[key]
    case["before"] = shown(model, case["layout"])
    for part in (slice(12, 23), slice(23, 24)):
        model.partial_fit(rows(case["layout"])[part], labels[case["k"]][part])
    case["after"] = shown(model, case["layout"])
everything = {"X": X.tolist(), "y": {k: y.tolist() for k, y in labels.items()}, "cases": expected}
(folder / "expected.json").write_text(json.dumps(everything, separators=(",", ":")) + "\n")
