"""The PyTorch architectures that are exported: small variants, chosen for variety of ops."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import timm
import torch
import torchvision
import transformers

Inputs = dict[str, torch.Tensor]

VOCABULARY = 2000
BERT_SIZE = {
    "hidden_size": 256,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 1024,
}
SPEECH_SIZE = {"conv_dim": [128] * 7, "num_conv_pos_embeddings": 32, **BERT_SIZE}
LLAMA_SIZE = {"num_key_value_heads": 2, "head_dim": 64, **BERT_SIZE}
DISTILBERT_SIZE = {"dim": 256, "n_layers": 2, "n_heads": 4, "hidden_dim": 1024}
GPT2_SIZE = {"n_embd": 256, "n_layer": 2, "n_head": 4}
T5_SIZE = {"d_model": 256, "num_layers": 2, "num_heads": 4, "d_ff": 1024}
WHISPER_SIZE = {"d_model": 192, "encoder_layers": 2, "encoder_ffn_dim": 768}


@dataclass(frozen=True)
class Architecture:
    build: Callable[[], torch.nn.Module]
    make_inputs: Callable[[int], Inputs]  # from a batch size
    any_length: bool = False  # whether axis 1 of every input is exported as dynamic


def noise(name: str, *shape: int) -> Callable[[int], Inputs]:
    return lambda batch: {name: torch.randn(batch, *shape)}


def padded_tokens(batch: int) -> Inputs:
    ids = torch.randint(3, VOCABULARY, (batch, 64))
    mask = torch.ones_like(ids)
    mask[:, -5:] = 0
    return {"input_ids": ids, "attention_mask": mask}


def from_torchvision(name: str, size: int = 224, **options: Any) -> Architecture:
    return Architecture(
        lambda: torchvision.models.get_model(name, **options), noise("x", 3, size, size)
    )


def from_timm(name: str, size: int = 224, **options: Any) -> Architecture:
    return Architecture(lambda: timm.create_model(name, **options), noise("x", 3, size, size))


def transformer(class_name: str, config: Mapping[str, Any]) -> torch.nn.Module:
    model_class = getattr(transformers, class_name)
    model: torch.nn.Module = model_class(model_class.config_class(**config))
    return model


def text_model(class_name: str, size: Mapping[str, Any], **options: Any) -> Architecture:
    config = {"vocab_size": VOCABULARY, "use_cache": False, **size, **options}
    return Architecture(lambda: transformer(class_name, config), padded_tokens, any_length=True)


def whisper_encoder() -> torch.nn.Module:
    config = transformers.WhisperConfig(max_source_positions=150, **WHISPER_SIZE)
    return transformers.models.whisper.modeling_whisper.WhisperEncoder(config)


# Exported with torch.onnx.export(dynamo=False).
TORCHSCRIPT = {
    "googlenet": from_torchvision("googlenet", aux_logits=False, init_weights=False),
    "inception_v3": from_torchvision("inception_v3", 171, aux_logits=False, init_weights=False),
    "densenet121": from_torchvision("densenet121", 160),
    "efficientnet_b0": from_torchvision("efficientnet_b0"),
    "mnasnet0_5": from_torchvision("mnasnet0_5"),
    "regnet_y_400mf": from_torchvision("regnet_y_400mf"),
    "lraspp": Architecture(
        lambda: torchvision.models.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None),
        noise("input", 3, 256, 256),
    ),
    "r2plus1d": Architecture(
        lambda: torchvision.models.video.VideoResNet(
            torchvision.models.video.resnet.BasicBlock,
            [torchvision.models.video.resnet.Conv2Plus1D] * 4,
            [1, 1, 1, 1],
            torchvision.models.video.resnet.R2Plus1dStem,
        ),
        noise("x", 3, 4, 64, 64),
    ),
    "ghostnet_100": from_timm("ghostnet_100"),
    "mixnet_s": from_timm("tf_mixnet_s"),
    "resnest14d": from_timm("resnest14d", 128),
    "dla46x_c": from_timm("dla46x_c"),
    "mobilevit_xxs": from_timm("mobilevit_xxs", 256),
    "levit_128s": from_timm("levit_128s"),
    "poolformer": from_timm("poolformer_s12", 128),
    "swin": from_timm("swin_tiny_patch4_window7_224", embed_dim=48, depths=(2, 2, 2, 2)),
    "xcit_nano": from_timm("xcit_nano_12_p16_224", depth=4),
    "distilbert": text_model("DistilBertForSequenceClassification", DISTILBERT_SIZE),
    "roberta": text_model("RobertaForQuestionAnswering", BERT_SIZE),
    "albert": text_model("AlbertModel", BERT_SIZE),
    "deberta_v2": text_model(
        "DebertaV2Model", BERT_SIZE, relative_attention=True, pos_att_type=["p2c", "c2p"]
    ),
    "wav2vec2": Architecture(
        lambda: transformer("Wav2Vec2ForCTC", SPEECH_SIZE), noise("input_values", 16000)
    ),
    "segformer": Architecture(
        lambda: transformer("SegformerForSemanticSegmentation", {"num_labels": 19}),
        noise("pixel_values", 3, 192, 192),
    ),
}

# Exported with torch.onnx.export(dynamo=True).
DYNAMO = {
    "shufflenet_v2_x0_5": from_torchvision("shufflenet_v2_x0_5"),
    "deeplabv3": from_torchvision("deeplabv3_mobilenet_v3_large", 256, weights_backbone=None),
    "mobilenetv4_small": from_timm("mobilenetv4_conv_small"),
    "convnextv2_atto": from_timm("convnextv2_atto"),
    "edgenext_xx_small": from_timm("edgenext_xx_small", 256),
    "efficientvit_b0": from_timm("efficientvit_b0"),
    "eca_resnext26ts": from_timm("eca_resnext26ts", 128),
    "vit_tiny": from_timm("vit_tiny_patch16_224", depth=4),
    "mlp_mixer": from_timm("mixer_s32_224"),
    "pvt_v2_b0": from_timm("pvt_v2_b0"),
    "bert": text_model("BertModel", BERT_SIZE),
    "gpt2": text_model("GPT2LMHeadModel", GPT2_SIZE, bos_token_id=1, eos_token_id=2),
    "llama": text_model("LlamaForCausalLM", LLAMA_SIZE),
    "t5_encoder": text_model("T5EncoderModel", T5_SIZE),
    "whisper_encoder": Architecture(whisper_encoder, noise("input_features", 80, 300)),
    "clip_vision": Architecture(
        lambda: transformer("CLIPVisionModel", BERT_SIZE), noise("pixel_values", 3, 224, 224)
    ),
}

# For the benchmark of models that nobody tuned for: time these, but never profile them.
HELD_OUT = {
    "mobilenetv3_large": from_timm("mobilenetv3_large_100"),
    "efficientnet_lite0": from_timm("efficientnet_lite0"),
    "lcnet": from_timm("lcnet_100"),
    "rexnet": from_timm("rexnet_100"),
    "fbnetv3_b": from_timm("fbnetv3_b"),
    "ghostnetv2": from_timm("ghostnetv2_100"),
    "hgnetv2_b0": from_timm("hgnetv2_b0"),
    "repvit_m0_9": from_timm("repvit_m0_9"),
    "fastvit_t8": from_timm("fastvit_t8", 256),
    "starnet_s1": from_timm("starnet_s1"),
    "cs3darknet_focus_s": from_timm("cs3darknet_focus_s", 256),
    "hrnet_w18_small": from_timm("hrnet_w18_small", 192),
    "seresnet18": from_timm("seresnet18", 160),
    "efficientformerv2_s0": from_timm("efficientformerv2_s0"),
    "tiny_vit_5m": from_timm("tiny_vit_5m_224"),
    "mobilevitv2_050": from_timm("mobilevitv2_050", 256),
    "inception_next_atto": from_timm("inception_next_atto"),
    "electra": text_model("ElectraModel", BERT_SIZE),
    "mpnet": text_model("MPNetModel", BERT_SIZE),
    "mobilebert": text_model("MobileBertModel", {"num_hidden_layers": 4}),
}
