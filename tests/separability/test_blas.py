import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from rosenblatt import Perceptron, check_separable
from rosenblatt.separability.budget import Budget


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize("search", [check_separable, Perceptron().fit], ids=["check", "fit"])
def test_a_search_has_one_thread_and_the_caller_keeps_two(monkeypatch, search):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2000, 5)), rng.integers(2, size=2000)
    seen, spend = [], Budget.spend
    monkeypatch.setattr(Budget, "spend", lambda *a: seen.append(blas_threads()) or spend(*a))
    with threadpool_limits(2, "blas"):
        if blas_threads() != {2}:
            pytest.skip("The threads of this BLAS cannot be set.")
        search(X, y)
        assert (seen[-1], blas_threads()) == ({1}, {2})
