"""Rewrite an ONNX graph so that its convolutions work on bytes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

_MOST_WEIGHT = 63  # processors without VNNI add two products in 16 bits, which larger weights would overflow
_CLIPPED_PERCENT = 0.003
_PATCHES = 40_000


class Coded(NamedTuple):
    """The names of a tensor of bytes, its scale and its zero."""

    tensor: str
    scale: str
    zero: str


class Rewriter:
    """`seen` holds what each tensor was on some sample inputs, stacked."""

    def __init__(self, graph: onnx.GraphProto, seen: Mapping[str, np.ndarray]) -> None:
        self._graph, self._seen = graph, seen
        self._values = {one.name: numpy_helper.to_array(one) for one in graph.initializer}
        self._nodes: list[onnx.NodeProto] = []
        self._coded: dict[str, Coded] = {}
        self._floats: set[str] = set()

    def rewrite(self, kept: tuple[str, ...]) -> None:
        """Nodes whose names begin with one of `kept` stay in floats."""
        nodes = list(self._graph.node)
        rectified = {node.input[0]: node.output[0] for node in nodes if node.op_type == "Relu"}
        for node in nodes:
            result = rectified.get(node.output[0], node.output[0])  # bytes that start at zero rectify by themselves
            if node.output[0] in self._coded:
                continue
            if node.op_type == "Conv" and not node.name.startswith(kept):
                self._convolve(node, result)
            elif node.op_type == "Add" and all(name in self._coded for name in node.input):
                total = self._add("Add", *(self._add("DequantizeLinear", *self._coded[name]) for name in node.input))
                self._code(result, "QuantizeLinear", total)
            elif node.op_type == "Resize" and node.input[0] in self._coded:
                self._coded[result] = self._doubled(self._coded[node.input[0]])
            else:
                self._keep(node)
        used, needed = {one.name for one in self._graph.output}, list[onnx.NodeProto]()
        for node in reversed(self._nodes):
            if not used.isdisjoint(node.output):
                used.update(node.input)
                needed.insert(0, node)
        constants = [numpy_helper.from_array(value, name) for name, value in self._values.items() if name in used]
        ends = list(self._graph.input), list(self._graph.output)
        self._graph.CopyFrom(helper.make_graph(needed, "bytes", *ends, constants))

    def take_bytes(self, name: str, scale: float, zero: int) -> None:
        """Make the input bytes that stand for the tensor `name`, with their channels last."""
        self._graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.UINT8
        moved = self._add("Transpose", self._graph.input[0].name, perm=[0, 3, 1, 2])
        self._coded[name] = Coded(moved, self._constant(np.float32(scale)), self._constant(np.uint8(zero)))

    def _keep(self, node: onnx.NodeProto) -> None:
        for name in node.input:
            if name in self._coded and name not in self._floats:
                self._nodes.append(helper.make_node("DequantizeLinear", self._coded[name], [name]))
                self._floats.add(name)
        self._nodes.append(node)
        self._floats.update(node.output)

    def _convolve(self, node: onnx.NodeProto, result: str) -> None:
        source, (weights, bias) = node.input[0], (self._values[name] for name in node.input[1:])
        options = {one.name: helper.get_attribute_value(one) for one in node.attribute}
        if source not in self._coded:
            self._code(source, "QuantizeLinear", source)
        scales = np.abs(weights).max((1, 2, 3)).clip(1e-6) / _MOST_WEIGHT
        whole = _rounded(weights / scales[:, None, None, None], _patches(self._seen[source], options))
        whole_bias = np.rint(bias / scales / self._values[self._coded[source].scale]).astype(np.int32)
        filters = map(self._constant, (whole, scales, np.zeros(len(scales), np.int8)))
        self._code(result, "QLinearConv", *self._coded[source], *filters, last=[self._constant(whole_bias)], **options)

    def _doubled(self, coded: Coded) -> Coded:
        """By copying, as ONNX Runtime resizes bytes five times slower than it does floats."""
        cells = self._add("Transpose", coded.tensor, perm=[0, 2, 3, 1])
        shape = self._add("Mul", self._add("Shape", cells), self._constant(np.array([1, 2, 2, 1])))
        for axis in (3, 2):
            cells = self._add("Concat", cells, cells, axis=axis)
        return coded._replace(tensor=self._add("Transpose", self._add("Reshape", cells, shape), perm=[0, 3, 1, 2]))

    def _code(self, name: str, operator: str, *inputs: str, last: Sequence[str] = (), **options: Any) -> None:
        """Add a node that gives the tensor as bytes."""
        low, high = np.percentile(self._seen[name], [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT])
        scale = (high - min(low, 0)) / 255
        coding = self._constant(np.float32(scale)), self._constant(np.uint8(round(-min(low, 0) / scale)))
        self._coded[name] = Coded(self._add(operator, *inputs, *coding, *last, **options), *coding)

    def _add(self, operator: str, *inputs: str, **options: Any) -> str:
        name = f"made_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **options))
        return name

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self._values)}"
        self._values[name] = np.asarray(value)
        return name


def _patches(inputs: np.ndarray, options: Mapping[str, Any]) -> np.ndarray:
    """Some of what a convolution's filters lie over, one place to a row."""
    gaps, (top, left, bottom, right) = options["dilations"], options["pads"]
    reach = [(side - 1) * gap + 1 for side, gap in zip(options["kernel_shape"], gaps, strict=True)]
    padded = np.pad(inputs, ((0, 0), (0, 0), (top, bottom), (left, right)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, reach, (2, 3))[..., :: gaps[0], :: gaps[1]]
    image, row, column = np.random.default_rng(0).integers(np.delete(windows.shape[:4], 1), size=(_PATCHES, 3)).T
    return np.asarray(windows[image, :, row, column].reshape(_PATCHES, -1), np.float64)


def _rounded(weights: np.ndarray, patches: np.ndarray) -> np.ndarray:
    """The weights that are still to be rounded make up for each error, as in GPTQ."""
    moments = patches.T @ patches
    moments += 0.01 * moments.diagonal().mean() * np.eye(len(moments))
    spread = np.linalg.cholesky(np.linalg.inv(moments)).T
    flat = weights.reshape(len(weights), -1).astype(np.float64)
    for place in range(flat.shape[1]):
        error = flat[:, place] - np.rint(flat[:, place]).clip(-_MOST_WEIGHT, _MOST_WEIGHT)
        flat[:, place:] -= np.outer(error, spread[place, place:] / spread[place, place])
    return np.rint(flat).astype(np.int8).reshape(weights.shape)
