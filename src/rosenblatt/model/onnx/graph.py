"""Building an ONNX graph, node by node."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr

try:
    import onnx
    from onnx import helper, numpy_helper
except ImportError as error:
    raise ImportError(
        tr('Exporting needs the package onnx. In a clone of rosenblatt, run: pip install ".[onnx]"')
    ) from error

Tensor = str  # A graph refers to each tensor by its name.
Shape = Sequence[int | str | None]  # A word or None is a length that may vary.
ML = "ai.onnx.ml"
# 20 is the first with `RegexFullMatch`. ONNX Runtime has it since 1.17.
OPSETS = [helper.make_opsetid("", 20), helper.make_opsetid(ML, 2)]
MAX_BYTES = 2_000_000_000  # Protocol Buffers cannot write a message of 2 GiB.


def declare(name: str, dtype: Any, shape: Shape | None) -> onnx.ValueInfoProto:
    """The type of an input or an output."""
    return helper.make_tensor_value_info(
        name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape
    )


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(
            tr(
                "This model needs {size:,.1f} GB in ONNX, where a file holds 2 GB. Train a linear "
                "model, or use fewer features.",
                size=n_bytes / 1000000000.0,
            )
        )


class Graph:
    """A list of nodes. The names that it makes begin with `prefix`."""

    def __init__(self, prefix: str) -> None:
        self.prefix, self.nodes = prefix, list[onnx.NodeProto]()
        self._numbers, self._n_bytes = count(), 0

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Tensor:
        """Add a node, and return its output. An input that is not a tensor becomes a constant."""
        tensors = [item if isinstance(item, Tensor) else self._constant(item) for item in inputs]
        output = attributes.pop("output", None) or self._new_name()
        attributes.setdefault("name", output)
        self.nodes.append(helper.make_node(kind, tensors, [output], **attributes))
        return output

    def cast(self, tensor: Tensor, dtype: Any) -> Tensor:
        return self.op("Cast", tensor, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def columns(self, vectors: Sequence[Tensor]) -> Tensor:
        """The matrix that has these vectors as its columns."""
        axes = self._constant([1])
        return self.op("Concat", *(self.op("Unsqueeze", v, axes) for v in vectors), axis=1)

    def map(self, function: Callable[[Tensor], Tensor], rows: Any) -> Tensor:
        """Apply a function to each row of a matrix, and stack the vectors. All are doubles."""
        row = declare(self._new_name(), np.float64, [None])
        body = self._subgraph(lambda: function(row.name), np.float64, [None], [row])
        return self.op("Scan", rows, body=body, num_scan_inputs=1)

    def choose(
        self, condition: Tensor, then: Callable[[], Tensor], otherwise: Tensor, dtype: Any
    ) -> Tensor:
        """The result of `then`, whose nodes run only if the condition holds."""
        return self.op(
            "If",
            condition,
            then_branch=self._subgraph(then, dtype),
            else_branch=self._subgraph(lambda: self.op("Identity", otherwise), dtype),
        )

    def to_model(self, inputs: Sequence[Any], outputs: Sequence[Any], **fields: Any) -> Any:
        graph = helper.make_graph(self.nodes, "rosenblatt", inputs, outputs)
        version = helper.find_min_ir_version_for(OPSETS)
        return helper.make_model(graph, opset_imports=OPSETS, ir_version=version, **fields)

    def _subgraph(
        self,
        build: Callable[[], Tensor],
        dtype: Any,
        shape: Shape | None = None,
        inputs: Sequence[Any] = (),
    ) -> onnx.GraphProto:
        outer, self.nodes = self.nodes, []
        result = declare(build(), dtype, shape)
        inner, self.nodes = self.nodes, outer
        return helper.make_graph(inner, self._new_name(), inputs, [result])

    def _constant(self, value: Any) -> Tensor:
        array = np.asarray(value)
        self._n_bytes += array.nbytes
        check_size(self._n_bytes)
        return self.op("Constant", value=numpy_helper.from_array(array))

    def _new_name(self) -> str:
        return f"{self.prefix}{next(self._numbers)}"
