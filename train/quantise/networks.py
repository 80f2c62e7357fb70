"""Write the package's detector and line encoder from the trained weights, in bytes."""

import random
import tempfile
from pathlib import Path

import numpy as np
import onnx
from newsspot.core.runtime.networks import onnx_runtime
from newsspot.detect.detector import in_blocks
from newsspot.detect.strips import normalised
from onnx import helper, numpy_helper

from ..data.frame_samples import FrameSampler
from ..data.line_samples import LineSampler
from ..data.scenery import Scenery
from ..data.scripts import load_scripts
from ..places import PROJECT, WEIGHTS
from .whole_numbers import Rewriter

_FRAMES, _LINES_PER_SCRIPT, _HARDNESS = 300, 30, 0.6


def _folded(path: Path) -> onnx.ModelProto:
    """With batch normalisation folded into the convolutions."""
    onnxruntime = onnx_runtime()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with tempfile.TemporaryDirectory() as scratch:
        options.optimized_model_filepath = f"{scratch}/folded.onnx"
        onnxruntime.InferenceSession(path, options)
        model = onnx.load(options.optimized_model_filepath)
    del model.graph.value_info[:], model.opset_import[1:]
    return model


def _rewriter(model: onnx.ModelProto, inputs: np.ndarray) -> Rewriter:
    opened = onnx.ModelProto()
    opened.CopyFrom(model)
    names = [node.output[0] for node in model.graph.node if node.op_type in ("Conv", "Relu", "Add", "Sub")]
    opened.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = onnx_runtime().InferenceSession(opened.SerializeToString())
    each = [session.run(names, {"input": one[None]}) for one in inputs]
    return Rewriter(model.graph, dict(zip(names, map(np.vstack, zip(*each, strict=True)), strict=True)))


def _by_blocks(graph: onnx.GraphProto) -> str:
    """Let the detector take frames `in_blocks`. Returns the name of what its first convolution is given."""
    first = next(node for node in graph.node if node.op_type == "Conv")
    filters = next(one for one in graph.initializer if one.name == first.input[1])
    padded = np.pad(numpy_helper.to_array(filters), ((0, 0), (0, 0), (2, 0), (2, 0)))  # 6 by 6 pixels in 2 by 2 blocks
    blocks = padded.reshape(-1, 2, 4, 2, 4).transpose(0, 2, 4, 1, 3).reshape(-1, 16, 2, 2)
    filters.CopyFrom(numpy_helper.from_array(blocks, filters.name))
    options = {"kernel_shape": [2, 2], "pads": [1, 1, 0, 0], "dilations": [1, 1]}
    first.CopyFrom(helper.make_node("Conv", list(first.input), list(first.output), first.name, **options))
    graph.input[0].CopyFrom(helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, [1, None, None, 16]))
    next(node for node in graph.node if "input" in node.input).input[0] = "blocks"
    graph.node.insert(0, helper.make_node("Transpose", ["input"], ["blocks"], perm=[0, 3, 1, 2]))
    return str(first.input[0])


def detector(frames: np.ndarray) -> onnx.ModelProto:
    model = _folded(WEIGHTS / "detector.onnx")
    scaled = _by_blocks(model.graph)
    rewriter = _rewriter(model, np.array([*map(in_blocks, frames)], np.float32))
    rewriter.take_bytes(scaled, 1 / 64, 128)
    rewriter.rewrite(kept=("/merge.0", "/head"))  # a line's edges need more than a byte
    return model


def region_proposer(frames: np.ndarray) -> onnx.ModelProto:
    model = _folded(WEIGHTS / "proposer.onnx")
    first = next(node for node in model.graph.node if node.op_type == "Conv")
    rewriter = _rewriter(model, np.array([*map(in_blocks, frames)], np.float32))
    rewriter.take_bytes(first.input[0], 1 / 64, 128)
    rewriter.rewrite(kept=("/head",))
    return model


def line_encoder(strips: np.ndarray) -> onnx.ModelProto:
    model = _folded(WEIGHTS / "line_encoder.onnx")
    _rewriter(model, strips[:, None]).rewrite(kept=("/trunk/trunk.0", "/head"))
    return model


def write_packaged(work: Path) -> None:
    scripts, scenery = load_scripts(work), Scenery(random.Random(0), 60)
    lines, frames = LineSampler(scripts[0], scenery, lambda word: [0]), FrameSampler(scripts, scenery)
    strips = [normalised(lines.sample(script, _HARDNESS).picture) for script in scripts * _LINES_PER_SCRIPT]
    onnx.save(line_encoder(np.stack(strips)), PROJECT / "match/learned/line_encoder.onnx")
    pictures = np.stack([frames.sample()[0] for _ in range(_FRAMES)])
    onnx.save(detector(pictures), PROJECT / "detect/detector.onnx")
    onnx.save(region_proposer(pictures), PROJECT / "detect/regions/proposer.onnx")
