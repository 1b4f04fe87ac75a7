import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from rosenblatt import check_separable
from rosenblatt.separability.budget import Budget


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_descent_has_one_thread_and_the_caller_keeps_two(monkeypatch):
    X, y = np.random.default_rng(0).normal(size=(200, 2500)), np.arange(200) % 2
    seen, spend = [], Budget.spend
    monkeypatch.setattr(Budget, "spend", lambda *a: seen.append(blas_threads()) or spend(*a))
    with threadpool_limits(2, "blas"):
        if blas_threads() != {2}:
            pytest.skip("The threads of this BLAS cannot be set.")
        check_separable(X, y)
        assert (seen[0], blas_threads()) == ({1}, {2})
