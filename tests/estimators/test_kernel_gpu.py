"""The GPU gives the processor's answers. Skipped where there is none."""

import pickle

import numpy as np
import plain
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from rosenblatt import InputError
from rosenblatt.engine.kernel.devices import find_device
from rosenblatt.estimators.kernel import KernelPerceptron

try:
    find_device("cuda")
except InputError as error:
    pytest.skip(str(error), allow_module_level=True)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def on_both(X, y, **options):
    return [
        KernelPerceptron(device=device, max_iter=2, **options).fit(X, y).partial_fit(X[:99], y[:99])
        for device in ("cuda", "cpu")
    ]


@pytest.mark.parametrize("kernel", ["linear", "poly"])
@pytest.mark.parametrize(
    "options", [{}, {"cache_size": 1}, {"cache_size": 1, "order": "random", "max_updates": 200}]
)
def test_whole_numbers_give_the_same_updates(kernel, options):
    X, y = plain.problem(0, "whole", n=3000, k=3)
    gpu, cpu = on_both(X, y, kernel=kernel, gamma=1, coef0=1, average=False, **options)
    assert_array_equal(gpu.dual_coef_, cpu.dual_coef_)
    assert_array_equal(gpu.decision_function(X), cpu.decision_function(X))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("apart", "options"), [(0, {}), (0, {"budget": 50}), (1e9, {"gamma": 1})])
def test_rbf_in_float64_gives_the_same_model(layout, apart, options):
    X, y = plain.problem(0, "normal", n=1500, k=3)
    X[::2, 0] += apart
    gpu, cpu = on_both(layout(X), y, cache_size=1, **options)
    assert_allclose(gpu.decision_function(X), cpu.decision_function(X), atol=1e-5)


def test_rbf_in_float32_learns_as_well_and_leaves_the_gpu_behind():
    X = np.random.default_rng(0).integers(0, 256, (30_000, 20), np.uint8)
    y = (X[:, 0] > 127) ^ (X[:, 1] > 127)
    gpu, cpu = on_both(X[:20_000], y[:20_000])
    assert len(gpu.support_) > 2000
    assert gpu.score(X[20_000:], y[20_000:]) > cpu.score(X[20_000:], y[20_000:]) - 0.01
    pickled = pickle.dumps(gpu)
    assert b"cupy" not in pickled
    moved = pickle.loads(pickled)
    moved._learner.settings = cpu._learner.settings
    assert_allclose(moved.decision_function(X[:999]), gpu.decision_function(X[:999]), atol=1e-3)
