"""Runs Paddle, ONNX and TFLite models on NumPy arrays.

    model = skiff.load("mobilenet.onnx", threads=2)
    scores = model.run(picture)

`skiff.lite` offers Paddle Lite's names.
"""

from skiff._core import VERSION, Error
from skiff._model import Model, PowerMode, load, load_plugin, set_memory_limit
from skiff._tensors import TensorInfo

__all__ = [
    "Error",
    "Model",
    "PowerMode",
    "TensorInfo",
    "__version__",
    "load",
    "load_plugin",
    "set_memory_limit",
]
__version__ = VERSION
