"""Threads share a model: each call sees it whole, and predictions change nothing."""

import copy
import multiprocessing
import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

import rosenblatt
from rosenblatt import KernelPerceptron, Perceptron, VotedPerceptron, load_model, save_model
from rosenblatt.locking import _LOCKS

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
PATIENCE = 120  # seconds after which a thread counts as hung
ESTIMATORS = [name for name in rosenblatt.__all__ if name.endswith("Perceptron")]
ALGORITHMS = ["plain", "averaged", "pocket", "voted", "kernel"]
every_model = pytest.mark.parametrize("kind", ESTIMATORS + ALGORITHMS)
rng = np.random.default_rng(0)
X, y = rng.normal(size=(200, 4)), rng.integers(2, size=200)


def trained(kind):
    if kind in ESTIMATORS:
        return getattr(rosenblatt, kind)(max_iter=2).fit(X, y)
    rows = [dict(zip("abcd", x, strict=True), y=int(c)) for x, c in zip(X, y, strict=True)]
    return rosenblatt.train(rows, label="y", algorithm=kind, epochs=2)


def together(*jobs):
    """Run each job in a thread, and switch between them as often as Python can."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(len(jobs)) as pool:
            return [done.result(PATIENCE) for done in [pool.submit(job) for job in jobs]]
    finally:
        sys.setswitchinterval(interval)


@every_model
def test_readers_see_only_whole_models(kind, tmp_path):
    model, alone, finished = trained(kind), trained(kind), threading.Event()
    changes = [lambda m, i=i: m.partial_fit(X[i : i + 1], y[i : i + 1]) for i in range(9)]
    changes += [lambda m, i=i: m.partial_fit(X, y + i // 3 * (X[:, 0] > 0)) for i in range(12)]
    if kind in ESTIMATORS:
        changes += [lambda m: m.set_params(eta0=2.0), lambda m: m.fit(X, y), *changes]
    whole = [alone.decision_function(X[:9])]
    whole += [change(alone).decision_function(X[:9]) for change in changes]

    def write():
        try:
            for change in changes:
                change(model)
        finally:
            finished.set()

    def read(view):
        while True:
            scores = view().decision_function(X[:9])
            assert any(s.shape == scores.shape and np.allclose(s, scores) for s in whole)
            if finished.is_set():
                return

    def saved():
        save_model(model, tmp_path / "model.npz")
        return load_model(tmp_path / "model.npz")

    views = [lambda: model] * 2 + [saved, lambda: pickle.loads(pickle.dumps(model))]
    together(write, *(partial(read, view) for view in [*views, lambda: copy.copy(model)]))
    assert np.array_equal(model.decision_function(X[:9]), whole[-1])


@every_model
def test_no_update_is_lost(kind):
    model, alone = trained(kind), trained(kind)

    def learn(learner):
        for _ in range(4):
            learner.partial_fit(X, y)

    together(*[partial(learn, model)] * 3)
    for _ in range(3):
        learn(alone)
    assert np.array_equal(model.decision_function(X), alone.decision_function(X))


def test_a_vote_changes_nothing():
    model = VotedPerceptron().fit(X, y)
    for i in range(20):
        model.partial_fit(X[i : i + 1], y[i : i + 1])
    before = pickle.dumps(vars(model))
    model.predict(X)
    assert pickle.dumps(vars(model)) == before


def test_a_model_does_not_collect_the_words_that_it_is_asked_about():
    model = rosenblatt.train([{"plan": "basic", "y": "no"}, {"plan": "plus", "y": "yes"}] * 3)
    model.predict({"plan": "unheard of"})
    assert not model._inputs._categories["plan"].unseen


def test_predictions_run_at_the_same_time():
    meeting = None

    def kernel(A, B):
        if meeting:
            meeting.wait(PATIENCE)
        return rbf_kernel(A, B)

    model = KernelPerceptron(kernel).fit(X, y)
    expected, meeting = model.predict(X[:1]), threading.Barrier(2)
    assert together(*[partial(model.predict, X[:1])] * 2) == [expected] * 2


def test_a_copy_trains_apart_and_keeps_its_kernel():
    model = KernelPerceptron(partial(rbf_kernel, gamma=0.5)).fit(X, y)
    before = model.decision_function(X)
    for other in (copy.copy(model), copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert other.partial_fit(X, y).partial_fit(X, y).t_ > model.t_
    assert np.array_equal(model.decision_function(X), before)


def test_locks_go_with_their_owner():
    model = Perceptron().fit([[0], [1]], [0, 1])
    key = id(model)
    assert key in _LOCKS
    del model
    assert key not in _LOCKS


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_does_not_wait_for_its_parents_threads():
    model = Perceptron(max_iter=1).fit(X, y).set_params(verbose=1)
    inside, leave = threading.Event(), threading.Event()
    model._show = lambda history: (inside.set(), leave.wait(PATIENCE))
    child = multiprocessing.get_context("fork").Process(target=model.predict, args=(X,))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(model.fit, X, y)
        inside.wait(PATIENCE)
        child.start()
        leave.set()
    child.join(PATIENCE)
    child.kill()
    assert child.exitcode == 0
