"""rosenblatt.dask, on Dask's own threads. The same graphs run on a cluster."""

import subprocess
import sys

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import SGDClassifier

import rosenblatt
from rosenblatt import AveragedPerceptron, InputError, Perceptron, VotedPerceptron
from rosenblatt.training.cluster import dealing
from rosenblatt.training.rows import RowBlock

fit, predict = rosenblatt.dask.fit, rosenblatt.dask.predict


def data(rows, classes=2, noise=0.05, gap=0.0, columns=12, density=1.0):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(rows, columns)) + 0.3) * (rng.random((rows, columns)) < density)
    scores = X @ rng.normal(size=(columns, classes))
    best = np.sort(scores, axis=1)
    y = np.where(rng.random(rows) < noise, rng.integers(classes, size=rows), scores.argmax(axis=1))
    clear = best[:, -1] - best[:, -2] >= gap
    return (X[clear] if density == 1 else sparse.csr_array(X[clear])), y[clear]


def chunked(X, y, rows):
    return da.from_array(X, (rows, -1), asarray=False), da.from_array(y, (rows,))


def test_it_is_the_published_mixing(monkeypatch):
    monkeypatch.setattr("rosenblatt.training.cluster.shards.MIN_CLASS_ROWS_IN_LANE", 1)
    X, y = data(120)
    X1, signs = np.c_[X, np.ones(120)], 2 * y - 1
    w, seen, mistakes = np.zeros(13), [], 0
    for _ in range(4):
        ends = []
        for rows in np.split(np.arange(120), [50, 90]):
            local = w
            for i in rows:
                if signs[i] * (local @ X1[i]) <= 0:
                    local, mistakes = local + signs[i] * X1[i], mistakes + 1
                seen.append(local)
            ends.append(local)
        w = np.average(ends, axis=0, weights=[50, 40, 30])
    parts, options = chunked(X, y, (50, 40, 30)), {"shuffle": False, "max_iter": 4, "tol": None}
    with pytest.warns(ConvergenceWarning):
        plain = fit(Perceptron(**options), *parts)
    averaged = fit(AveragedPerceptron(**options), *parts)
    assert np.r_[plain.coef_[0], plain.intercept_] == pytest.approx(w)
    assert np.r_[averaged.coef_[0], averaged.intercept_] == pytest.approx(np.mean(seen, axis=0))
    assert (plain.n_updates_, plain.t_, plain.n_iter_) == (mistakes, 481, 4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (AveragedPerceptron, {"class_weight": "balanced", "margin": 1.0}),
        (AveragedPerceptron, {"class_weight": {0: 2, 1: 0}, "multiclass": "ovr"}),
        (Perceptron, {"penalty": "l2", "fit_intercept": False, "eta0": 0.5}),
    ],
)
def test_one_partition_is_one_machine(kind, options):
    X, y = data(300, classes=3)
    options = {**options, "shuffle": False, "max_iter": 3}
    ours, alone = fit(kind(**options), *chunked(X, y, 300)), kind(**options).fit(X, y)
    assert ours.coef_ == pytest.approx(alone.coef_)
    assert ours.intercept_ == pytest.approx(alone.intercept_)


@pytest.mark.parametrize("by_label", [False, True])
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("shape", [{}, {"columns": 100, "density": 0.1}], ids=["dense", "sparse"])
def test_within_half_a_point_of_one_machine(by_label, classes, shape):
    X, y = data(60_000, classes, **shape)
    rows = np.argsort(y[:40_000], kind="stable") if by_label else np.arange(40_000)
    alone = AveragedPerceptron(max_iter=10).fit(X[rows], y[rows])
    mixed = fit(AveragedPerceptron(max_iter=10), *chunked(X[rows], y[rows], 5_000))
    assert mixed.score(X[40_000:], y[40_000:]) > alone.score(X[40_000:], y[40_000:]) - 0.005


@pytest.mark.parametrize("shuffle", [True, False])
def test_a_small_partition_for_each_class(shuffle):
    X, y = load_digits(return_X_y=True)
    rows = np.argsort(y, kind="stable")
    parts = chunked(X[rows], y[rows], tuple(np.bincount(y)))
    mixed = fit(AveragedPerceptron(shuffle=shuffle), *parts)
    assert mixed.score(X, y) > AveragedPerceptron(shuffle=shuffle).fit(X, y).score(X, y) - 0.005


@pytest.mark.parametrize("by_label", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
def test_separable_data_converges(by_label, classes):
    X, y = data(30_000, classes, noise=0, gap=0.3)
    rows = np.argsort(y) if by_label else np.arange(len(y))
    model = fit(Perceptron(), *chunked(X[rows], y[rows], 5_000))
    assert (model.converged_, model.stop_reason_, model.score(X, y)) == (True, "clean pass", 1)


def test_with_a_rare_class_the_partitions_are_visited_in_turn():
    X, y = data(300)
    options = {"shuffle": False, "max_iter": 3}
    model, alone = (
        fit(AveragedPerceptron(**options), *chunked(X, y, 100)),
        AveragedPerceptron(**options).fit(X, y),
    )
    assert model.coef_ == pytest.approx(alone.coef_) and model.n_updates_ == alone.n_updates_


def test_one_wrong_row_in_the_last_partition_is_not_convergence():
    X, y = data(2_000, noise=0, gap=1.0)
    X[-1], y[-1] = X[0], 1 - y[0]
    model = fit(Perceptron(), *chunked(X, y, 100))
    assert not model.converged_
    assert model.stop_reason_ in ("stall", "not separable")


def test_noisy_data_sorted_by_label_stops_with_a_proof():
    X, y = data(60_000)
    rows = np.r_[np.flatnonzero(y)[:20_000], np.flatnonzero(1 - y)[:20_000]]
    model = fit(Perceptron(), *chunked(X[rows], y[rows], 10_000))
    assert model.score(X, y) > Perceptron().fit(X[rows], y[rows]).score(X, y) - 0.005
    assert (model.converged_, model.stop_reason_) == (False, "not separable")


def test_empty_partitions_change_nothing_and_the_seed_does():
    X, y = data(600)
    first = fit(AveragedPerceptron(max_iter=2), *chunked(X, y, 200))
    parts = chunked(X, y, (0, 200, 0, 200, 200, 0))
    assert np.array_equal(fit(AveragedPerceptron(max_iter=2), *parts).coef_, first.coef_)
    assert np.array_equal(predict(first, parts[0]).compute(), first.predict(X))
    other = fit(AveragedPerceptron(max_iter=2, random_state=1), *parts)
    assert not np.array_equal(other.coef_, first.coef_)


def test_every_form_of_the_same_partitions_gives_the_same_model(tmp_path):
    X, y = data(600, classes=3)
    names = np.array(["a", "b", "猫"])[y]
    frame = pd.DataFrame(X).add_prefix("x").assign(label=names)
    table = dd.from_pandas(frame, npartitions=3)
    table.to_parquet(tmp_path)
    stored, (blocks, marks) = dd.read_parquet(tmp_path), chunked(X, y, 200)
    forms = [
        (blocks.rechunk((200, 5)), marks.rechunk(77)[:, None]),
        (blocks.map_blocks(sparse.coo_matrix), names.tolist()),
        (table.drop(columns="label"), table["label"].astype("category")),
        (table.drop(columns="label").astype("Float64"), names),
        (
            table.drop(columns="label").values,
            table["label"].astype(object).repartition(npartitions=2),
        ),
        (stored.drop(columns="label"), stored[["label"]]),
    ]
    expected = fit(AveragedPerceptron(max_iter=2), blocks, marks)
    for rows, labels in forms:
        model = fit(AveragedPerceptron(max_iter=2), rows, labels)
        assert np.array_equal(model.coef_, expected.coef_)
        found = predict(model, rows).compute()
        assert np.array_equal(found, model.classes_[expected.predict(X)])
    assert model.feature_names_in_.tolist() == frame.columns[:-1].tolist()
    with pytest.raises(ValueError, match="same order"):
        predict(model, table[list(frame.columns[-2::-1])])


@pytest.mark.parametrize("kind", [AveragedPerceptron, VotedPerceptron])
@pytest.mark.parametrize("classes", [2, 3])
def test_scores_are_lazy_and_by_partition(kind, classes):
    X, y = data(100, classes)
    model, blocks = kind(max_iter=2).fit(X, y), chunked(X, y, (60, 0, 40))[0]
    scores = rosenblatt.dask.decision_function(model, blocks)
    assert np.array_equal(scores.compute(), model.decision_function(X))
    assert scores.shape == model.decision_function(X).shape
    with pytest.raises(NotFittedError):
        predict(kind(), blocks)


def test_the_result_is_an_ordinary_estimator(tmp_path):
    X, y = data(300)
    model = fit(AveragedPerceptron(max_iter=2), *chunked(X, y, 100))
    rosenblatt.save_model(model, tmp_path / "model.npz")
    loaded = rosenblatt.load_model(tmp_path / "model.npz")
    assert np.array_equal(loaded.partial_fit(X, y).coef_, model.partial_fit(X, y).coef_)
    assert model.t_ == 901


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (VotedPerceptron(), "voted algorithm cannot"),
        (SGDClassifier(), "SGDClassifier cannot"),
        (Perceptron(order="first"), "the order 'first'"),
        (Perceptron(max_updates=5), "a cap on updates"),
        (Perceptron(early_stopping=True), "early_stopping"),
        (Perceptron(class_weight={0: 0, 1: 0}), "weight of zero"),
        (Perceptron(class_weight={"0": 1}), "does not hold"),
    ],
)
def test_what_cannot_be_mixed_is_refused(estimator, message):
    with pytest.raises(InputError, match=message):
        fit(estimator, *chunked(*data(40), 20))


def test_bad_data_is_refused():
    X, y = data(40)
    holed, frame = X.copy(), dd.from_pandas(pd.DataFrame({"x": X[:, 0], "t": "a", "y": y}), 2)
    holed[23, 4] = np.nan
    for rows, labels, message in [
        (X, y, "2-D Dask array"),
        (*chunked(holed, y, 20), "Partition 1: .* NaN at row 3, column 4"),
        (*chunked(X, y * 0, 20), "only one class"),
        (*chunked(X, np.where(y, 1, np.nan), 20), "missing label"),
        (*chunked(X, y[:30], 20), "40 rows and y has 30"),
        (*chunked(X[:0], y[:0], 20), "at least one row"),
        (frame[["x", "t"]], frame.y, "column 't'"),
        (frame[["x"]], frame.y[frame.x > 0], "Partition them alike"),
    ]:
        with pytest.raises(InputError, match=message), dask.config.set(scheduler="sync"):
            fit(Perceptron(), rows, labels)


@given(arrays(np.int64, (6, 3), elements=st.sampled_from([0, 1, 7, 4_000, 9_001])).filter(np.any))
def test_dealing_gives_each_row_to_one_shard_and_evens_the_classes(counts):
    codes = [np.repeat(np.arange(3), row)[::-1] for row in counts]
    everything = np.concatenate(codes)
    numbers = np.split(np.arange(len(everything)), counts.sum(axis=1).cumsum()[:-1])
    shards = [
        dealing.interleave(
            *(
                dealing.take(runs, RowBlock(numbers[i], codes[i], numbers[i]))
                for i, runs in sources.items()
            )
        )
        for sources in dealing.plan(counts)
    ]
    rows, dealt, *_ = RowBlock.join(shards)
    assert np.array_equal(np.sort(rows), np.arange(len(everything)))
    assert np.array_equal(everything[rows], dealt)
    assert np.ptp([np.bincount(shard.codes, minlength=3) for shard in shards], axis=0).max() <= 1


@pytest.mark.parametrize("rows", [20, 300, 100_000])
def test_partitions_in_random_order_are_left_alone(rows):
    counts = np.random.default_rng(0).multinomial(rows, [0.6, 0.3, 0.099, 0.001], size=30)
    assert not dealing.is_lopsided(counts)
    assert dealing.is_lopsided(np.diag(counts.sum(axis=0)))


def test_a_missing_extra_names_the_install_command():
    code = "import sys; sys.modules['distributed'] = None; import rosenblatt.dask"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[dask]"' in done.stderr


def test_the_automatic_margin_is_that_of_all_the_rows():
    X, y = data(300)
    margin = float(f"{np.square(X).sum(axis=1).mean():.5g}")
    auto, fixed = (fit(AveragedPerceptron(margin=m), *chunked(X, y, 100)) for m in ("auto", margin))
    assert np.array_equal(auto.coef_, fixed.coef_)
