"""Paddle Lite's predictors and tensors, over a `skiff.Model`."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from skiff._core import VERSION, Error
from skiff._model import FilePath, Model
from skiff._tensors import Array, TensorInfo
from skiff.lite._config import ConfigBase, CxxConfig, MobileConfig
from skiff.lite._place import PrecisionType, TargetType


def _list_getter(dtype: DTypeLike) -> Callable[[Tensor], list[Any]]:
    def get(self: Tensor) -> list[Any]:
        array = self.numpy()
        if array.dtype != dtype:
            raise Error(f"'{self._info.name}' holds {array.dtype}, but was read as {dtype}")
        return array.ravel().tolist()

    return get


def _list_setter(dtype: DTypeLike) -> Callable[..., None]:
    def put(self: Tensor, data: ArrayLike, type: TargetType = TargetType.Host) -> None:
        self.from_numpy(np.asarray(data, dtype).reshape(self._shape))

    return put


class Tensor:
    """A handle to an input or an output. An output's follows each run."""

    def __init__(self, info: TensorInfo) -> None:
        self._info = info
        self._shape = [-1 if extent is None else extent for extent in info.shape]
        self._array: Array | None = None
        self._lod: list[list[int]] = []

    def resize(self, shape: Sequence[int]) -> None:
        """Sets the shape for the next set_*_data. Elements that do not fill it are dropped."""
        self._shape = list(shape)
        if self._array is not None:
            self._array = self._array.reshape(shape) if self._array.size == np.prod(shape) else None

    def shape(self) -> list[int]:
        return list(self._shape)

    def from_numpy(self, array: ArrayLike, place: TargetType = TargetType.Host) -> None:
        """Takes the array's shape, and a copy of its elements."""
        self._hold(np.array(array, order="C"))

    def numpy(self) -> Array:
        """The elements. An output's stay valid after the next run."""
        if self._array is None:
            raise Error(f"'{self._info.name}' has no data: set an input, and run before an output")
        return self._array

    float_data, set_float_data = _list_getter("float32"), _list_setter("float32")
    int8_data, set_int8_data = _list_getter("int8"), _list_setter("int8")
    uint8_data, set_uint8_data = _list_getter("uint8"), _list_setter("uint8")
    int32_data, set_int32_data = _list_getter("int32"), _list_setter("int32")
    int64_data, set_int64_data = _list_getter("int64"), _list_setter("int64")

    def precision(self) -> PrecisionType:
        dtype = self._info.dtype if self._array is None else self._array.dtype
        name = dtype.name.replace("float", "fp").upper()
        return PrecisionType.__members__.get(name, PrecisionType.Unk)

    def target(self) -> TargetType:
        return TargetType.Host

    def lod(self) -> list[list[int]]:
        return self._lod

    def set_lod(self, lod: Sequence[Sequence[int]]) -> None:
        self._lod = [list(level) for level in lod]

    def _hold(self, array: Array) -> None:
        self._array, self._shape = array, list(array.shape)


def _find(tensors: list[Tensor], key: int | str, kind: str) -> Tensor:
    for index, tensor in enumerate(tensors):
        if key in (index, tensor._info.name):
            return tensor
    raise Error(f"the model has no {kind} {key!r}; it has {[t._info.name for t in tensors]}")


class LightPredictor:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._inputs = [Tensor(info) for info in model.inputs]
        self._outputs = [Tensor(info) for info in model.outputs]

    def get_input(self, index: int) -> Tensor:
        return _find(self._inputs, index, "input")

    def get_output(self, index: int) -> Tensor:
        return _find(self._outputs, index, "output")

    def get_input_by_name(self, name: str) -> Tensor:
        return _find(self._inputs, name, "input")

    def get_output_by_name(self, name: str) -> Tensor:
        return _find(self._outputs, name, "output")

    def get_input_names(self) -> list[str]:
        return [info.name for info in self._model.inputs]

    def get_output_names(self) -> list[str]:
        return [info.name for info in self._model.outputs]

    def run(self) -> None:
        for tensor in self._outputs:
            tensor._array = None
        results = self._model.run(*[tensor.numpy() for tensor in self._inputs])
        for index, array in enumerate(results if isinstance(results, tuple) else [results]):
            self._outputs[index]._hold(array)
            self._outputs[index]._lod = self._model.lod(index)

    def cancel(self) -> bool:
        """Skiff only. See `skiff.Model.cancel`."""
        return self._model.cancel()

    def get_version(self) -> str:
        return VERSION


class CxxPredictor(LightPredictor):
    def save_optimized_model(self, stem: FilePath) -> None:
        self._model.save(os.fspath(stem) + ".nb")

    def save_optimized_pb_model(self, folder: FilePath) -> None:
        """Skiff has one format, so this writes the same file, as model.nb in the folder."""
        Path(folder).mkdir(exist_ok=True)
        self._model.save(Path(folder, "model.nb"))


@overload
def create_paddle_predictor(config: CxxConfig) -> CxxPredictor: ...
@overload
def create_paddle_predictor(config: MobileConfig) -> LightPredictor: ...
def create_paddle_predictor(config: ConfigBase) -> LightPredictor:
    predictor = CxxPredictor if isinstance(config, CxxConfig) else LightPredictor
    return predictor(config._load())
