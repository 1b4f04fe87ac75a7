"""The estimators in skl2onnx, skops, MLflow and eli5."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from runtime import session
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import rosenblatt
from rosenblatt import AveragedPerceptron, InputError, KernelPerceptron, Perceptron, VotedPerceptron
from rosenblatt.estimators.lookup import ESTIMATORS

X, CODES = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "versicolor", "virginica"])[CODES]
every_estimator = pytest.mark.parametrize("kind", ESTIMATORS)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def converted(model, sample, **options):
    from skl2onnx import to_onnx

    rosenblatt.register_skl2onnx()
    return session(to_onnx(model, sample, **options).SerializeToString())


@every_estimator
@pytest.mark.parametrize("y", [NAMES, CODES == 1], ids=["three words", "two truth values"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_pipeline_converts(kind, y, dtype):
    model, rows = make_pipeline(StandardScaler(), kind()).fit(X, y), X.astype(dtype)
    labels, scores = converted(model, rows[:1], options={"zipmap": False}).run(None, {"X": rows})
    assert_array_equal(labels, model.predict(rows))
    expected = model.decision_function(rows)
    expected = expected if expected.ndim == 2 else np.column_stack([-expected, expected])
    assert scores.dtype == dtype
    assert_allclose(scores, expected, atol=1e-9 if dtype is np.float64 else 1e-3)


@every_estimator
def test_a_table_converts_with_the_default_options(kind):
    frame = pd.DataFrame({"size": X[:, 2], "shape": np.where(X[:, 1] > 3, "wide", "thin")})
    frame = frame.astype({"shape": object})
    columns = make_column_transformer((OneHotEncoder(), ["shape"]), (StandardScaler(), ["size"]))
    model = make_pipeline(columns, kind()).fit(frame, CODES)
    feed = {name: frame[[name]].to_numpy() for name in frame}
    labels, scores = converted(model, frame[:1]).run(["label", "scores"], feed)
    assert_array_equal(labels, model.predict(frame))
    assert_allclose(scores, model.decision_function(frame), atol=1e-3)


@pytest.mark.parametrize("opset", [15, None])
def test_a_score_of_zero_stays_positive(opset):
    model = Perceptron(order="first").fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    served = converted(model, rows := np.array([[1.0, 2.0]]), target_opset=opset)
    assert model.decision_function(rows) == 0 and served.run(None, {"X": rows})[0] == 1
    with pytest.raises(InputError, match="target_opset of 15"):
        converted(model, rows, target_opset=14)


@pytest.mark.parametrize("y", [CODES, NAMES, CODES == 2], ids=["codes", "words", "two"])
def test_calibrated_probabilities_convert(y):
    model, rows = CalibratedClassifierCV(AveragedPerceptron(), cv=2).fit(X, y), X.astype("f4")
    probabilities = converted(model, rows, options={"zipmap": False}).run(None, {"X": rows})[1]
    assert_allclose(probabilities, model.predict_proba(rows), atol=1e-4)


@every_estimator
@pytest.mark.parametrize("rows", [X, sparse.csr_matrix(X)], ids=["dense", "sparse"])
def test_skops_keeps_all_that_training_needs(kind, rows):
    import skops.io

    model = kind(class_weight={"setosa": 2}).fit(rows, NAMES).partial_fit(rows[:1], NAMES[:1])
    again = skops.io.loads(skops.io.dumps(model), trusted=rosenblatt.skops_types())
    for _ in range(2):
        assert_array_equal(again.decision_function(X), model.decision_function(X))
        assert_array_equal(again.predict(X), model.predict(X))
        model, again = model.partial_fit(rows, NAMES[::-1]), again.partial_fit(rows, NAMES[::-1])


@every_estimator
def test_mlflow_saves_and_serves_a_pipeline(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    import mlflow.sklearn

    model = make_pipeline(StandardScaler(), kind()).fit(X, NAMES)
    trusted = rosenblatt.skops_types()
    mlflow.sklearn.save_model(model, "saved", skops_trusted_types=trusted, pip_requirements=[])
    assert_array_equal(mlflow.pyfunc.load_model("saved").predict(X), model.predict(X))
    again = mlflow.sklearn.load_model("saved")
    assert_array_equal(again.decision_function(X), model.decision_function(X))


@pytest.mark.parametrize("y", [NAMES, CODES == 0], ids=["three", "two"])
@pytest.mark.parametrize(
    "model", [*(kind() for kind in ESTIMATORS[:3]), KernelPerceptron("linear")]
)
def test_eli5_shows_the_weights_and_a_prediction(model, y):
    import eli5

    rosenblatt.register_eli5()
    pipeline, names = make_pipeline(StandardScaler(), model).fit(X, y), list("abcd")
    shown = eli5.explain_weights(pipeline, feature_names=names).targets[-1].feature_weights
    weights = {item.feature: item.weight for item in shown.pos + shown.neg}
    assert_allclose([weights.get(name, 0) for name in names], model.coef_[-1])
    target = eli5.explain_prediction(model, X[0], targets=[model.classes_[-1]]).targets[0]
    parts = target.feature_weights.pos + target.feature_weights.neg
    assert sum(part.weight for part in parts) == pytest.approx(
        model.decision_function(X[:1]).ravel()[-1]
    )


@pytest.mark.parametrize("kind", [KernelPerceptron, VotedPerceptron])
def test_eli5_explains_the_others_by_permutation(kind):
    import eli5

    rosenblatt.register_eli5()
    model = kind().fit(X, NAMES)
    assert "PermutationImportance" in eli5.explain_weights(model).error
    permuted = eli5.sklearn.PermutationImportance(model, random_state=0).fit(X, NAMES)
    assert eli5.explain_weights(permuted).feature_importances.importances[0].feature == "x2"
