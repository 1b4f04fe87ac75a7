"""The set-up that skl2onnx, skops, MLflow and eli5 need. Each is imported only when asked for."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from rosenblatt.engine.kernel.expansion import Expansion
from rosenblatt.engine.kernel.functions import Kernel
from rosenblatt.errors import InputError
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.conversion import as_model
from rosenblatt.estimators.lookup import ESTIMATORS
from rosenblatt.language import tr
from rosenblatt.locking import reads

MIN_OPSET = 15  # the first with `CastLike`


def skops_types() -> list[str]:
    """The types in our estimators, which skops and MLflow must be told to trust.

    Examples
    --------
    >>> "rosenblatt.estimators.perceptron.Perceptron" in skops_types()
    True
    """
    learners = [estimator._learner_type for estimator in ESTIMATORS]
    kinds = [*ESTIMATORS, *learners, *(k.settings_type for k in learners), Expansion, Kernel]
    kinds += [csr_array, csr_matrix]  # the support rows of sparse data
    return sorted({f"{kind.__module__}.{kind.__name__}" for kind in kinds})


def register_eli5() -> None:
    """Let eli5's `explain_weights` and `explain_prediction` take our estimators."""
    import eli5
    from eli5.base import Explanation
    from eli5.sklearn import explain_linear_classifier_weights, explain_prediction_linear_classifier

    def if_linear(explain: Any) -> Any:
        def call(estimator: BasePerceptron, *args: Any, **options: Any) -> Any:
            if hasattr(estimator, "coef_"):
                return explain(estimator, *args, **options)
            error = tr(
                "This {type} has no weights: it is not linear, or not fitted. Explain one "
                "that is not linear with eli5.sklearn.PermutationImportance.",
                type=type(estimator).__name__,
            )
            return Explanation(estimator=repr(estimator), error=error)

        return call

    eli5.explain_weights.register(BasePerceptron, if_linear(explain_linear_classifier_weights))
    explain_row = if_linear(explain_prediction_linear_classifier)
    eli5.explain_prediction.register(BasePerceptron, explain_row)


def register_skl2onnx() -> None:
    """Let skl2onnx convert our estimators, alone or in a pipeline.

    The outputs are `label` and `scores`, which has a column for each class.
    """
    from skl2onnx import update_registered_converter
    from skl2onnx.common.shape_calculator import calculate_linear_classifier_output_shapes

    for kind in ESTIMATORS:
        update_registered_converter(
            kind,
            f"Rosenblatt{kind.__name__}",
            calculate_linear_classifier_output_shapes,
            lambda scope, operator, container: reads(_convert)(
                operator.raw_operator, scope, operator, container
            ),
            parser=_declare_outputs,
            # Callers often pass these. They change nothing, since there are no probabilities.
            options={name: [True, False] for name in ("zipmap", "nocl", "raw_scores")},
        )


def _declare_outputs(
    scope: Any, estimator: BasePerceptron, inputs: Any, custom_parsers: Any = None
) -> list[Any]:
    from skl2onnx import get_model_alias
    from skl2onnx.common.data_types import DoubleTensorType, FloatTensorType, Int64TensorType

    operator = scope.declare_local_operator(get_model_alias(type(estimator)), estimator)
    operator.inputs = inputs
    kind = DoubleTensorType if isinstance(inputs[0].type, DoubleTensorType) else FloatTensorType
    operator.outputs.append(scope.declare_local_variable("label", Int64TensorType()))
    operator.outputs.append(scope.declare_local_variable("scores", kind()))
    return list(operator.outputs)


def _convert(estimator: BasePerceptron, scope: Any, operator: Any, container: Any) -> None:
    """Add the nodes that `export_onnx` would. skl2onnx's own would make a score of 0 negative."""
    from onnx.helper import get_attribute_value
    from skl2onnx.common.data_types import DoubleTensorType

    from rosenblatt.model.onnx.columns import Rows
    from rosenblatt.model.onnx.file import label_values
    from rosenblatt.model.onnx.graph import Graph
    from rosenblatt.model.onnx.learners import learner_scores, predicted_labels

    if container.target_opset < MIN_OPSET:
        raise InputError(
            tr("rosenblatt's estimators need a target_opset of {opset} or more.", opset=MIN_OPSET)
        )
    (X,), (label, output) = operator.inputs, operator.outputs
    learner, classes = as_model(estimator).learner, label_values(estimator.classes_)
    graph = Graph(scope.get_unique_variable_name("perceptron") + "/")
    scores = learner_scores(graph, learner, Rows(graph.cast(X.full_name, np.float64)))
    classes = classes if classes.dtype == object else classes.astype(np.int64)
    predicted_labels(graph, scores, classes, label.full_name)
    if len(classes) == 2:
        scores = graph.op("Mul", scores, [-1.0, 1.0])
    is_double = isinstance(output.type, DoubleTensorType)
    scores = graph.cast(scores, np.float64 if is_double else np.float32)
    graph.op("Identity", scores, output=output.full_name)
    for node in graph.nodes:
        attributes = {item.name: get_attribute_value(item) for item in node.attribute}
        inputs, outputs = list(node.input), list(node.output)
        container.add_node(node.op_type, inputs, outputs, name=node.name, **attributes)
