"""Usage: paddle_export.py FOLDER GROUP [ZOO]

Writes a folder for each case of the group: the model, in the format of the Paddle that runs this
script, and sample_*.npz with inputs and the outputs of Paddle's predictor.
"""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import paddle
import paddle_corners  # noqa: F401 (it adds to NETS)
from numpy.typing import NDArray
from paddle import inference
from paddle_files import weight_record
from paddle_layers import LAYERS
from paddle_nets import NETS, PIR, weight

MODEL = "model.json" if PIR else "model.pdmodel"
RANDOM = np.random.default_rng(0)

ARCHITECTURES = {
    "alexnet": 224,
    "densenet121": 64,
    "googlenet": 224,
    "inception_v3": 299,
    "mobilenet_v1": 64,
    "mobilenet_v2": 64,
    "mobilenet_v3_small": 64,
    "resnet18": 64,
    "resnext50_32x4d": 64,
    "shufflenet_v2_swish": 64,
    "squeezenet1_1": 96,
}

# The zoo's models that have no reference outputs, and input shapes to try.
PROTOBUF_ZOO = {
    "paddle/mtcnn_pnet": [(2, 3, 40, 52)],
    "paddle/blazeface_separate": [(1, 3, 128, 128), (2, 3, 96, 160)],
    "graph_only/mobilenet_v1": [(1, 3, 224, 224)],
    "graph_only/ppocr_v4_rec": [(1, 3, 48, 160), (2, 3, 48, 96)],
}
PIR_ZOO = {
    "pir/pplcnet_x0_25_textline_ori": [(2, 3, 80, 160)],
    "graph_only/pir_ppocr_v5_det": [(1, 3, 96, 128), (2, 3, 64, 32)],
    "graph_only/pir_ppocr_v5_rec": [(1, 3, 48, 160), (2, 3, 48, 96)],
    "graph_only/pir_slanet": [(1, 3, 96, 128), (2, 3, 64, 64)],
}


def noise(shape: Iterable[int]) -> NDArray[np.float32]:
    return RANDOM.standard_normal(tuple(shape), np.float32)


def record(folder: Path, samples: Iterable[list[NDArray[Any]]]) -> None:
    combined = (folder / MODEL).exists()
    paths = [folder / MODEL, folder / "model.pdiparams"] if combined else [folder]
    config = inference.Config(*map(str, paths))
    config.switch_ir_optim(False)
    config.disable_mkldnn()
    config.disable_glog_info()
    for number, inputs in enumerate(samples):
        predictor = inference.create_predictor(inference.Config(config))
        for name, array in zip(predictor.get_input_names(), inputs, strict=True):
            predictor.get_input_handle(name).copy_from_cpu(array)
        predictor.run()
        names = predictor.get_output_names()
        outputs = [predictor.get_output_handle(name).copy_to_cpu() for name in names]
        arrays = {f"input_{i}": array for i, array in enumerate(inputs)}
        arrays |= {f"output_{i}": array for i, array in enumerate(outputs)}
        np.savez(folder / f"sample_{number}.npz", **arrays)


def export_net(name: str, folder: Path) -> None:
    shapes = NETS[name].shapes
    main, startup = paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(main, startup):
        inputs = [
            paddle.static.data(f"x{i}", [max(n, -1) for n in shape])
            for i, shape in enumerate(shapes)
        ]
        # Paddle's predictor cannot load a model that has no weights.
        outputs = NETS[name].build(inputs[0] * weight(1, low=0.9), *inputs[1:])
        executor = paddle.static.Executor()
        executor.run(startup)
        stem = str(folder / "model")
        paddle.static.save_inference_model(
            stem, inputs, outputs, executor, program=main, clip_extra=False
        )
    samples = [[noise(n if n > 0 else more - n for n in s) for s in shapes] for more in (0, 1)]
    record(folder, samples)


def export_architecture(name: str, folder: Path) -> None:
    model = getattr(paddle.vision.models, name)(num_classes=10)
    shape = [3, ARCHITECTURES[name], ARCHITECTURES[name]]
    # Real statistics keep the signal alive through untrained layers. Positive shifts keep those
    # layers from magnifying rounding errors, as they do when each ReLU cuts half of its inputs.
    for layer in model.sublayers():
        if hasattr(layer, "_momentum"):
            layer._momentum = 0.0
            for parameter in (layer.weight, layer.bias):
                parameter.set_value(RANDOM.uniform(0.5, 1.5, parameter.shape).astype(np.float32))
    with paddle.no_grad():
        model(paddle.to_tensor(noise([4, *shape])))
    model.eval()
    paddle.jit.save(model, str(folder / "model"), [paddle.static.InputSpec([None, *shape])])
    record(folder, [[noise([2, *shape])]])


def export_layer(name: str, folder: Path) -> None:
    model = LAYERS[name]()
    model.eval()
    spec = [paddle.static.InputSpec([None, None, 8])]
    paddle.jit.save(paddle.jit.to_static(model, spec, full_graph=True), str(folder / "model"))
    record(folder, [[noise([2, 5, 8])], [noise([3, 7, 8])]])


def weight_shapes(model: Path) -> dict[str, list[int]]:
    if PIR:
        ops = json.loads(model.read_text())["program"]["regions"][0]["blocks"][0]["ops"]
        return {op["A"][3]: op["O"]["TT"]["D"][1] for op in ops if op["#"] == "p"}
    variables = paddle.static.deserialize_program(model.read_bytes()).list_vars()
    return {v.name: v.shape for v in variables if v.persistable and v.name not in ("feed", "fetch")}


def seeded_weight(name: str, shape: list[int]) -> NDArray[Any]:
    if len(shape) > 1:
        return noise(shape) * (1.5 / (shape[0] if len(shape) == 2 else np.prod(shape[1:]))) ** 0.5
    is_factor = any(mark in name for mark in (".w_0", ".w_2", "_scale", "_variance"))
    return noise(shape) * 0.05 + is_factor


def seed_weights(model: Path) -> None:
    with model.with_suffix(".pdiparams").open("wb") as file:
        for name, shape in sorted(weight_shapes(model).items()):
            file.write(weight_record(seeded_weight(name, shape).astype(np.float32)))


def export_zoo_model(source: Path, shapes: list[tuple[int, ...]], folder: Path) -> None:
    folder.mkdir(parents=True)
    seeded = source.parent.name == "graph_only"
    for file in source.iterdir():
        renamed = f"model{file.suffix}" if file.suffix in (".pdmodel", ".pdiparams") else file.name
        shutil.copyfile(file, folder / (MODEL if seeded or file.suffix == ".json" else renamed))
    if seeded:
        seed_weights(folder / MODEL)
    record(folder, [[noise(shape)] for shape in shapes])


def main(folder: str, group: str, zoo: str = "") -> None:
    paddle.seed(0)
    if group == "architectures":
        for name in ARCHITECTURES:
            export_architecture(name, Path(folder, name))
        for name in LAYERS:
            export_layer(name, Path(folder, name))
        return
    paddle.enable_static()
    if group == "nets":
        for name in NETS:
            export_net(name, Path(folder, name))
    else:
        for name, shapes in (PIR_ZOO if PIR else PROTOBUF_ZOO).items():
            export_zoo_model(Path(zoo, name), shapes, Path(folder, Path(name).name))


if __name__ == "__main__":
    main(*sys.argv[1:])
