"""The default rule, tuning, cross-validation, probabilities and uneven classes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from rosenblatt import InputError, Perceptron, load_model, save_model, train
from rosenblatt.model.ranking import Ranking
from rosenblatt.pipeline import learning
from rosenblatt.training.folds import assign_folds

VERSION_1 = Path(__file__).parents[1] / "model/version-1"


def noisy(n_rows, *, seed=0, shift=0.0, n_classes=2):
    """Rows of a logistic model, so the best probabilities are known."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, 4)).round(3)
    logits = X[:, :n_classes] * 1.5 + random.gumbel(size=(n_rows, n_classes))
    logits[:, -1] += shift
    return pd.DataFrame(X, columns=list("abcd")).assign(label=logits.argmax(axis=1))


def ring(n_rows, seed=0):
    X = np.random.default_rng(seed).normal(size=(n_rows, 2))
    return pd.DataFrame(X, columns=["a", "b"]).assign(label=1 * (np.hypot(*X.T) > 1.18))


def saved(frame, name="a.csv"):
    frame.to_csv(name, index=False)
    return name


def logistic(frame):
    return LogisticRegression().fit(frame[list("abcd")], frame.label)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("options", [{}, {"stream": True}, {"tune": True}])
def test_it_is_as_good_as_the_right_model(n_classes, options):
    old, new = (noisy(4000, seed=seed, n_classes=n_classes) for seed in (0, 1))
    model, X = train(old, **options), new[list("abcd")]
    best, probabilities = logistic(old).predict_proba(X), model.predict_proba(X)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))
    assert metrics.log_loss(new.label, probabilities) < metrics.log_loss(new.label, best) + 0.015
    assert model.score(X, new.label) > (best.argmax(axis=1) == new.label).mean() - 0.01


def test_a_kernel_that_fits_noise_claims_no_certainty():
    frame = noisy(600).assign(label=np.arange(600) % 2)
    model = train(frame, kernel="rbf", gamma=20)
    assert model.report["train_accuracy"] > 0.99
    assert np.abs(model.predict_proba(noisy(500, seed=1)) - 0.5).mean() < 0.05


@pytest.mark.parametrize("factor", [1e-3, 1e3])
def test_the_margin_follows_the_scale(factor):
    frame = noisy(500)
    scaled = (frame[list("abcd")] * factor).assign(label=frame.label)
    margins = [train(f, no_scale=True).learner.settings.margin for f in (frame, scaled)]
    assert margins[0] == pytest.approx((frame[list("abcd")] ** 2).sum(axis=1).mean(), rel=1e-4)
    assert margins[1] == pytest.approx(margins[0] * factor**2, rel=1e-4)


def test_the_report_says_that_the_plain_rule_separates(cli):
    frame = noisy(2000)
    path = saved(frame.assign(label=1 * (frame.a > frame.b + 0.0005)))
    assert "separable: --algorithm plain will separate them" in cli("train", path).out
    assert cli("train", path, "--algorithm", "plain", "--epochs", 10**6, "--json").json["converged"]


def test_the_figures_are_scikit_learns(cli):
    new = noisy(700, seed=1)
    words = ("train", saved(noisy(900)), "--test", saved(new, "b.csv"), "-o", "m.npz")
    report, model = cli(*words, "--json").json, load_model("m.npz")
    probabilities, predicted = model.predict_proba(new), model.predict(new)
    expected = {
        "auc": metrics.roc_auc_score(new.label, probabilities[:, 1]),
        "log_loss": metrics.log_loss(new.label, probabilities),
        "balanced_accuracy": metrics.balanced_accuracy_score(new.label, predicted),
        "baseline_accuracy": (new.label == noisy(900).label.mode()[0]).mean(),
    }
    assert {key: report[key] for key in expected} == pytest.approx(expected)
    assert cli("evaluate", "m.npz", "b.csv", "--json").json["auc"] == report["auc"]
    lines = cli(*words).out.splitlines()
    assert lines[0].startswith("Test accuracy") and "always answering" in lines[0]
    assert len(lines) <= 30 and max(map(len, lines)) <= 100


def test_predict_writes_the_probabilities(cli):
    cli("train", "example:iris", "-o", "m.npz")
    assert cli("predict", "m.npz", "example:iris", "--probabilities", "-o", "p.csv").code == 0
    written = pd.read_csv("p.csv").iloc[:, 1:].to_numpy()
    assert_allclose(written, load_model("m.npz").predict_proba("example:iris"), atol=1e-6)


def test_a_model_without_probabilities_says_so(cli):
    outcome = cli("predict", VERSION_1 / "words.npz", VERSION_1 / "words.csv", "--probabilities")
    assert outcome.code == 2 and "no probabilities" in outcome.err and not outcome.out
    with pytest.raises(InputError, match="no probabilities"):
        load_model(VERSION_1 / "words.npz").predict_proba(VERSION_1 / "words.csv")


def test_each_fold_is_a_whole_fit_of_the_other_rows():
    frame = noisy(300).assign(d=lambda f: f.d.where(f.d < 1), e=list("xyz") * 100)
    report, folds = train(frame, label="label", cv=3).report, assign_folds(frame.label.values, 3, 0)
    expected = [
        train(frame[folds != k], label="label", test=frame[folds == k]).report["test_accuracy"]
        for k in range(3)
    ]
    assert report["cv_accuracies"] == expected
    assert [report["cv_accuracy"], report["cv_std"]] == [np.mean(expected), np.std(expected)]


def test_tuning_sees_neither_test_rows_nor_its_own_fold(monkeypatch):
    sizes, tune = [], learning.tune

    def counted(model, rows, *others):
        sizes.append(rows.n_rows)
        tune(model, rows, *others)

    monkeypatch.setattr(learning, "tune", counted)
    train(ring(200).assign(label=np.arange(200) % 2), tune=True, cv=2, split=0.8)
    assert sizes == [80, 80, 160]


def test_tuning_finds_a_curved_boundary_and_its_options_repeat_it(cli):
    files = saved(ring(600)), "--test", saved(ring(600, 1), "b.csv")
    assert cli("train", *files, "--json").json["test_accuracy"] < 0.7
    report = cli("train", *files, "--tune", "--json").json
    assert report["test_accuracy"] > 0.95 and len(report["tried"]) == 12
    assert report["chosen"]["accuracy"] == max(c["accuracy"] for c in report["tried"])
    options = cli("train", *files, "--tune").out.split("Chose:")[1].splitlines()[0].split()
    assert cli("train", *files, *options, "--json").json["confusion"] == report["confusion"]


def test_streamed_tuning_tries_linear_margins():
    assert {c["algorithm"] for c in train(noisy(500), tune=True, stream=True).report["tried"]} == {
        "averaged"
    }


def test_a_class_that_is_never_predicted_comes_first_with_a_remedy_that_works(cli):
    def rare(seed):
        frame = noisy(6000, seed=seed, shift=-4)
        return frame.assign(b=frame.b + 3 * np.random.default_rng(seed + 9).normal(size=6000), a=0)

    words = ("train", saved(rare(0)), "--test", saved(rare(1), "b.csv"))
    first = cli(*words).out.splitlines()[0]
    assert "never predicts 1" in first and "--class-weight balanced" in first
    assert "Warning" not in cli(*words, "--class-weight", "balanced").out


@pytest.mark.parametrize("stream", [False, True])
def test_a_rare_class_is_ranked_weighted_and_cut(tmp_path, stream):
    old, new = (noisy(8000, seed=seed, shift=-5.5) for seed in (0, 1))
    best = logistic(old).predict_proba(new[list("abcd")])[:, 1]
    for options in ({}, {"class_weight": "balanced"}, {"threshold": 0.1}):
        report = train(old, test=new, stream=stream, output=tmp_path / "m.npz", **options).report
        model = load_model(tmp_path / "m.npz")
        probabilities = model.predict_proba(new)[:, 1]
        assert report["auc"] > metrics.roc_auc_score(new.label, best) - 0.005
        assert report["log_loss"] < metrics.log_loss(new.label, best) + 0.005
        if "class_weight" in options:
            assert report["per_class"][1]["recall"] > 0.8
        else:
            assert_array_equal(model.predict(new), probabilities >= options.get("threshold", 0.5))


@pytest.mark.parametrize("stream", [False, True])
def test_a_weight_column_weighs_and_is_no_feature(stream):
    frame = noisy(2000)
    wrong = frame.assign(label=1 - frame.label, w=0.01)
    both = pd.concat([frame.assign(w=1.0), wrong, wrong])
    model = train(both, label="label", weight="w", stream=stream)
    assert model.report["features"] == list("abcd")
    assert model.score(frame, frame.label) > train(frame).report["train_accuracy"] - 0.02


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("example:iris --threshold 0.3", "two classes"),
        ("example:book --threshold 1", "between 0 and 1"),
        ("example:book --cv 5", "fewer folds"),
        ("example:iris --cv 3 --stream", "--cv"),
        ("example:iris --tune --algorithm plain", "--tune"),
        ("a.csv --weight w", "Line 3"),
    ],
)
def test_bad_options_name_their_cause(cli, words, message):
    Path("a.csv").write_text("x,w,label\n1,1,a\n2,-1,b\n3,1,a\n4,1,b\n")
    outcome = cli("train", *words.split())
    assert outcome.code == 2 and message in outcome.err


def test_digits_get_a_picture_of_their_weights(cli):
    out = cli("train", "example:digits").out
    assert "The pixels that speak for each class" in out and len(out.splitlines()) <= 40


def test_tuning_sees_the_rows_of_a_rare_class(monkeypatch):
    samples, tune = [], learning.tuning.tune

    def kept(sample, class_weight, *others, **keywords):
        samples.append(sample.weighted(class_weight))
        return tune(sample, class_weight, *others, **keywords)

    monkeypatch.setattr(learning.tuning, "tune", kept)
    old, new = (noisy(30_000, seed=seed, shift=-8.6) for seed in (0, 1))
    report = train(old, label="label", test=new, tune=True).report
    assert samples[0].codes.sum() == old.label.sum() < 100
    assert_allclose(np.bincount(samples[0].codes, samples[0].weights), 15_000, rtol=0.05)
    best = logistic(old).predict_proba(new[list("abcd")])[:, 1]
    assert report["auc"] > metrics.roc_auc_score(new.label, best) - 0.02


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_small_sample_calibrates_a_rare_class(monkeypatch, seed, stream):
    monkeypatch.setattr(learning, "MAX_SAMPLE_VALUES", 4 * 1500)
    old = noisy(30_000, shift=-8.6)
    model = train(old, label="label", seed=seed, stream=stream)
    assert model.predict_proba(old)[:, 1].mean() == pytest.approx(old.label.mean(), rel=0.25)


@pytest.mark.parametrize(
    ("n_old", "new", "options"),
    [
        (100, "index < 450", {"class_weight": "balanced"}),
        (3000, "index < 450", {"eta": 30}),
        (3000, "label == 0", {}),
    ],
)
def test_going_on_keeps_the_probabilities_sound(n_old, new, options):
    old, more, test = (noisy(4000, seed=seed, shift=-5) for seed in range(3))
    base = train(old[:n_old], label="label")
    loss = train(more.query(new), from_=base, test=test, **options).report["log_loss"]
    assert loss < 1.4 * train(old, test=test).report["log_loss"]


@pytest.mark.parametrize("source", ["train", "estimator"])
def test_going_on_takes_the_automatic_margin(tmp_path, source):
    frame, path = noisy(500), tmp_path / "m.npz"
    if source == "train":
        train(frame, algorithm="plain", no_scale=True, output=path)
    else:
        save_model(Perceptron().fit(frame[list("abcd")], frame.label), path)
    margin = train(frame, from_=path, margin="auto").learner.settings.margin
    assert margin == pytest.approx((frame[list("abcd")] ** 2).sum(axis=1).mean(), rel=1e-4)


def test_a_threshold_that_no_longer_applies_is_not_listed():
    frame = noisy(300)
    model = train(frame, from_=train(frame, threshold=0.2), class_weight="balanced")
    assert model.origin["options"] == {"class_weight": "balanced"}


def test_a_finished_checkpoint_predicts_as_the_model_does(tmp_path):
    frame = noisy(2000, shift=-5)
    model = train(frame, checkpoint=tmp_path / "c.npz")
    assert_array_equal(load_model(tmp_path / "c.npz").predict(frame), model.predict(frame))


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ("", "with --tune."),
        ("--algorithm plain --eta 2", "with --tune in place of --algorithm and --eta."),
        ("--kernel linear", "with --tune in place of --kernel."),
        ("--tune --stream", "without --stream."),
        ("--threshold 0.1", "with --threshold 0.5."),
        ("--from m.npz", "afresh, on the earlier rows and these together."),
    ],
)
def test_the_remedy_goes_with_the_given_options(cli, given, remedy):
    cli("train", "example:xor", "-o", "m.npz")
    assert cli("train", "example:xor", *given.split()).out.splitlines()[0].endswith(remedy)


@pytest.mark.parametrize("rare", [0, 1])
def test_the_suggested_threshold_finds_the_rare_class(cli, rare):
    frame = noisy(4000, shift=-4 if rare else 4).assign(a=0, b=lambda f: f.b + 2 * f.c)
    path = saved(frame.drop(columns="c"))
    threshold = cli("train", path).out.splitlines()[0].split("--threshold ")[1].rstrip(".")
    report = cli("train", path, "--threshold", threshold, "--json").json
    assert min(c["recall"] for c in report["per_class"]) > 0.4


def test_the_report_offers_folds_only_where_they_work(cli):
    assert "or --cv 5" in cli("train", "example:iris", "-o", "m.npz").out
    assert "--cv" not in cli("train", "example:iris", "--stream").out
    assert "--cv" not in cli("train", "example:iris", "--from", "m.npz").out


def test_inspect_speaks_of_tuning_and_convergence_as_train_does(cli):
    out = cli("train", saved(noisy(500, shift=-4)), "--tune", "-o", "m.npz").out
    for text in (out, cli("inspect", "m.npz").out):
        assert "not needed" in text and "balanced accuracy in 3 folds of 500 rows" in text


@pytest.mark.parametrize("rare", [0, 1])
def test_the_rare_class_gets_precision_and_recall(rare):
    from matplotlib.figure import Figure

    from rosenblatt.views.training_plot import _draw_ranking

    frame, ax = noisy(500, shift=-4 if rare else 4), Figure().subplots()
    scores, codes = (frame.b - frame.a).to_numpy(), frame.label.to_numpy()
    _draw_ranking(ax, Ranking.of(scores, codes == 0, codes == 1), ["no", "yes"], "rows")
    precision, recall, _ = metrics.precision_recall_curve(codes == rare, scores * (2 * rare - 1))
    assert_allclose(ax.lines[0].get_xydata(), np.column_stack([recall, precision])[-2::-1])
    assert ax.get_xlabel() == f"recall of {['no', 'yes'][rare]}"


@pytest.mark.parametrize("stream", [False, True])
def test_one_pass_is_drawn_by_update(monkeypatch, tmp_path, stream):
    from rosenblatt.views import training_plot

    calls, frame = [], noisy(300)
    monkeypatch.setattr(training_plot, "plot_training", lambda *given: calls.append(given))
    train(frame, epochs=1, stream=stream, plot=tmp_path / "p.png")
    (unit, updates), (errors,) = calls[0][3], calls[0][4].values()
    assert unit == "update" and len(updates) > 20
    stopped = train(frame, epochs=1, stream=stream, max_updates=updates[5])
    assert errors[5] == pytest.approx(1 - stopped.report["train_accuracy"])


def test_the_auc_of_many_batches_is_nearly_exact():
    random = np.random.default_rng(0)
    y = random.random((60, 10_000)) < 0.3
    scores = random.normal(size=y.shape) + y
    first, *others = (Ranking.of(s, ~side, side) for s, side in zip(scores, y, strict=True))
    expected = metrics.roc_auc_score(y.ravel(), scores.ravel())
    assert sum(others, first).auc() == pytest.approx(expected, abs=1e-6)


def test_an_automatic_margin_follows_a_new_rate():
    first = train(noisy(400), label="label")
    second = train(noisy(400, seed=1), from_=first, eta=0.25)
    assert second.learner.settings.margin == first.learner.settings.margin / 4
