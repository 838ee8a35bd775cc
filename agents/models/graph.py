"""Writes an ONNX graph, operator by operator, with its weights in a file beside it."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from factdesk.agents.models.spec import Scores

FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators
PAGE = 65_536  # a tensor that begins on such a boundary is mapped, not copied
# Without VNNI, x86 adds two products of bytes in 16 bits. Weights of seven bits cannot overflow it.
LARGEST_WEIGHT = 63
TINY = np.array(1e-12, np.float32)


class Graph:
    def __init__(self, data: BinaryIO) -> None:
        self._data = data
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: type, shape: list[int | str]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        return self.ops(1, kind, *inputs, **attributes)[0]

    def ops(self, count: int, kind: str, *inputs: str | NDArray[Any], **more: Any) -> list[str]:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        outputs = [f"{kind}_{len(self._nodes)}_{at}" for at in range(count)]
        self._nodes.append(helper.make_node(kind, names, outputs, **more))
        return outputs

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        if array.nbytes < PAGE:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        offset = self._data.seek(-(-self._data.tell() // PAGE) * PAGE)
        place = {"location": Path(self._data.name).name, "offset": offset, "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._data.write(array.tobytes())
        self._constants.append(tensor)
        return name

    def linear(self, x: str, weight: Scores, bias: Scores) -> str:
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def linear_int8(self, x: str, weight: Scores, bias: Scores) -> str:
        """Each output has its own scale, and so has each token: a few are far larger than most."""
        scales = np.maximum(np.abs(weight).max(axis=1), TINY) / LARGEST_WEIGHT
        rounded = np.rint(weight / scales[:, None]).astype(np.int8).T
        peaks = self.op("Add", self.op("ReduceMax", self.op("Abs", x), axes=[-1]), TINY)
        level = self.op("Mul", x, self.op("Reciprocal", peaks))
        product = self.op("DynamicQuantizeMatMul", level, rounded, scales, domain=FUSED)
        return self.op("Add", self.op("Mul", product, peaks), bias)

    def save(self, output: str, path: Path) -> None:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "model", self._inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        path.write_bytes(model.SerializeToString())
