"""Exports PyTorch architectures to ONNX, each with inputs and the outputs that PyTorch gives.

A case is OUT_DIR/EXPORTER/NAME/{model.onnx, case.json, sample_N.npz}. Finished cases are kept.
"""

from __future__ import annotations

import argparse
import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import onnxruntime
import torch
from architectures import DYNAMO, HELD_OUT, TORCHSCRIPT, Architecture
from numpy.typing import NDArray

TOLERANCE = 1e-3  # relative L2 error
TORCHSCRIPT_OPSET = 17
BATCH_NORMS = (torch.nn.BatchNorm1d, torch.nn.BatchNorm2d, torch.nn.BatchNorm3d)


class Positional(torch.nn.Module):
    """Gives a model the interface of an ONNX graph: tensors in, a tuple of tensors out."""

    def __init__(self, model: torch.nn.Module, input_names: Sequence[str]) -> None:
        super().__init__()
        self.model = model
        self.input_names = input_names

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        result = self.model(**dict(zip(self.input_names, inputs, strict=True)))
        return tuple(result.values()) if isinstance(result, Mapping) else (result,)


def randomize_parameters(model: torch.nn.Module) -> None:
    """Replaces the usual zeros and ones, behind which a wrong branch or bias would hide."""
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.normal_(std=0.1)
        elif parameter.squeeze().ndim <= 1:
            parameter.uniform_(0.5, 1.0)
        else:
            parameter.normal_(std=parameter[0].numel() ** -0.5)


def calibrate_batch_norms(model: torch.nn.Module, batch: Sequence[torch.Tensor]) -> None:
    """Takes the statistics from a batch, so that the signal neither dies nor blows up."""
    norms = [module for module in model.modules() if isinstance(module, BATCH_NORMS)]
    for norm in norms:
        norm.momentum = 1.0
        norm.train()
    model(*batch)
    for norm in norms:
        norm.eval()
        # The variance of a pooled feature over a small batch can be all but zero.
        variance = norm.get_buffer("running_var")
        variance += 0.1 * variance.mean()


def save_sample(
    file: Path, inputs: Sequence[NDArray[Any]], outputs: Sequence[NDArray[Any]]
) -> None:
    arrays: dict[str, Any] = {f"input_{i}": array for i, array in enumerate(inputs)}
    np.savez(file, **arrays, **{f"output_{i}": array for i, array in enumerate(outputs)})


def finish_case(folder: Path, reference: str) -> None:
    case = {"model": "model.onnx", "reference": reference, "tolerance": TOLERANCE}
    (folder / "case.json").write_text(json.dumps(case, indent=2) + "\n")


def exporter_options(names: Sequence[str], dynamo: bool, any_length: bool) -> dict[str, Any]:
    if dynamo:
        shapes = (tuple({1: torch.export.Dim.DYNAMIC} for _ in names),)
        return {"dynamo": True, "verbose": False, "dynamic_shapes": shapes if any_length else None}
    axes = {name: {1: "length"} for name in names if any_length}
    return {"dynamo": False, "opset_version": TORCHSCRIPT_OPSET, "dynamic_axes": axes}


@torch.no_grad()
def export(architecture: Architecture, folder: Path, dynamo: bool) -> None:
    torch.manual_seed(0)
    named_inputs = architecture.make_inputs(1)
    names, inputs = list(named_inputs), tuple(named_inputs.values())
    model = Positional(architecture.build(), names).eval()
    randomize_parameters(model)
    calibrate_batch_norms(model, list(architecture.make_inputs(2).values()))

    samples = [inputs]
    if architecture.any_length:
        samples.append(tuple(tensor[:, -23:] for tensor in inputs))
    for i, sample in enumerate(samples):
        outputs = [tensor.numpy() for tensor in model(*sample)]
        save_sample(folder / f"sample_{i}.npz", [tensor.numpy() for tensor in sample], outputs)

    options = exporter_options(names, dynamo, architecture.any_length)
    torch.onnx.export(model, inputs, folder / "model.onnx", input_names=names, **options)
    finish_case(folder, f"PyTorch {torch.__version__}")


def download_minilm(folder: Path) -> None:
    model = folder / "model.onnx"
    shutil.copy(
        huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), model
    )
    session = onnxruntime.InferenceSession(model)
    random = np.random.default_rng(0)
    for i, shape in enumerate([(1, 128), (3, 17)]):
        ids = random.integers(1000, 30000, shape)
        mask = np.ones_like(ids)
        mask[-1, -5:] = 0
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        inputs = [feed[value.name] for value in session.get_inputs()]
        save_sample(folder / f"sample_{i}.npz", inputs, session.run(None, feed))
    finish_case(folder, f"ONNX Runtime {onnxruntime.__version__}")


CASES: dict[str, Callable[[Path], None]] = {
    "trained/all_minilm_l6_v2": download_minilm,
    **{f"torchscript/{name}": partial(export, a, dynamo=False) for name, a in TORCHSCRIPT.items()},
    **{f"dynamo/{name}": partial(export, a, dynamo=True) for name, a in DYNAMO.items()},
    **{f"held_out/{name}": partial(export, a, dynamo=False) for name, a in HELD_OUT.items()},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("prefixes", nargs="*", default=[""], help="such as dynamo/ or dynamo/bert")
    args = parser.parse_args()
    for name, write_case in CASES.items():
        folder = args.out_dir / name
        if name.startswith(tuple(args.prefixes)) and not (folder / "case.json").exists():
            print(name, flush=True)
            folder.mkdir(parents=True, exist_ok=True)
            write_case(folder)


if __name__ == "__main__":
    main()
