"""What ONNX's node tests leave out: newer and older opsets, constant arguments, free extents."""

from __future__ import annotations

from pathlib import Path

import pytest
from conftest import Tools
from onnx_cases import assert_same, check, parse, random_inputs, run_reference, save

IMAGE = "(float[n,4,h,6] x) => (float y)"
STEPS = "float[t,2,3] x"


def ints(name: str, *items: int) -> str:
    return f"int64[{len(items)}] {name} = {{{', '.join(map(str, items))}}}"


def resize(attributes: str, scales: str = "1, 1, 1.5, 0.5") -> str:
    return f"{IMAGE} <float[4] s = {{{scales}}}> {{ y = Resize<{attributes}>(x, , s) }}"


# Each case is an opset and a graph.
CASES = {
    "affine_grid": (20, f"""(float[2,2,3] t) => (float y) <{ints("s", 2, 1, 4, 5)}>
        {{ y = AffineGrid(t, s) }}"""),
    "affine_grid_3d": (20, f"""(float[2,3,4] t) => (float y) <{ints("s", 2, 1, 3, 4, 5)}>
        {{ y = AffineGrid<align_corners=1>(t, s) }}"""),
    "attention_causal": (23, """(float[2,4,t,8] q, float[2,2,t,8] k, float[2,2,t,6] v) => (float y)
        { y = Attention<is_causal=1>(q, k, v) }"""),
    "attention_masked": (23, """(float[2,3,8] q, float[2,4,8] k, float[2,4,8] v, float[3,6] m,
        float[2,2,2,4] pk, float[2,2,2,4] pv) => (float y, float nk, float nv)
        { y, nk, nv = Attention<q_num_heads=2, kv_num_heads=2, scale=0.3>(q, k, v, m, pk, pv) }"""),
    "average_pool_dilated": (19, f"""{IMAGE} {{ y = AveragePool<kernel_shape=[2,2],
        dilations=[2,2], strides=[2,2], pads=[1,0,1,1], ceil_mode=1, count_include_pad=1>(x) }}"""),
    "bitwise": (18, """(int32[n] a, int32[n] b) => (int32 y)
        { c = BitwiseNot(a) d = BitwiseXor(c, b) e = BitwiseOr(a, b) y = BitwiseAnd(d, e) }"""),
    "center_crop_pad": (18, f"""{IMAGE} <{ints("s", 8, 3)}>
        {{ y = CenterCropPad<axes=[2,-1]>(x, s) }}"""),
    "clip_7": (7, f"{IMAGE} {{ y = Clip<min=-0.5>(x) }}"),
    "col2im": (18, f"""(float[2,12,9] x) => (float y) <{ints("i", 6, 5)}, {ints("b", 2, 3)}>
        {{ y = Col2Im<strides=[2,1], pads=[1,1,0,1], dilations=[1,2]>(x, i, b) }}"""),
    "conv_1d": (11, """(float[2,4,t] x, float[6,2,3] w, float[6] b) => (float y)
        { y = Conv<group=2, strides=[2], auto_pad="SAME_LOWER">(x, w, b) }"""),
    "conv_3d": (11, """(float[1,2,4,5,6] x, float[3,2,2,3,2] w) => (float y)
        { y = Conv<pads=[0,1,0,1,1,1], dilations=[2,1,1]>(x, w) }"""),
    "conv_transpose_grouped": (11, """(float[n,4,h,3] x, float[4,3,3,3] w, float[6] b) => (float y)
        { y = ConvTranspose<group=2, strides=[2,2], pads=[1,0,1,1], output_padding=[1,0]>(x, w, b) }
        """),
    "conv_transpose_same": (11, """(float[1,2,4,3] x, float[2,3,3,4] w) => (float y)
        { y = ConvTranspose<strides=[2,2], auto_pad="SAME_LOWER">(x, w) }"""),
    "cumsum": (14, f"{IMAGE} <int64 a = {{-2}}> {{ y = CumSum<reverse=1, exclusive=1>(x, a) }}"),
    "depth_to_space": (13, f'{IMAGE} {{ y = DepthToSpace<blocksize=2, mode="CRD">(x) }}'),
    "det": (11, "(float[n,4,4] x) => (float y) { y = Det(x) }"),
    "dft_padded": (20, """(float[2,6,1] x) => (float y) <int64 l = {8}>
        { y = DFT<onesided=1>(x, l) }"""),
    "einsum": (12, """(float[n,3,4] a, float[n,4,2] b, float[2,2] c) => (float y)
        { y = Einsum<equation="...ij,...jk,kk->...ki">(a, b, c) }"""),
    "empty_tensor": (13, """(float[0,3] a, float[2,3] b) => (float y, float s)
        { y = Concat<axis=0>(a, b) s = ReduceSum(a) }"""),
    "gelu_mish": (20, f'{IMAGE} {{ a = Gelu(x) b = Gelu<approximate="tanh">(a) y = Mish(b) }}'),
    "group_norm": (21, """(float[n,6,h,2] x, float[6] s, float[6] b) => (float y)
        { y = GroupNormalization<num_groups=2>(x, s, b) }"""),
    "gru_bidirectional": (14, f"""({STEPS}, float[2,12,3] w, float[2,12,4] r, float[2,24] b,
        float[2,2,4] h) => (float y, float z) <int32[2] l = {{3, 5}}> {{ y, z = GRU<hidden_size=4,
        direction="bidirectional", linear_before_reset=1>(x, w, r, b, l, h) }}"""),
    "lp_norms": (18, f"""{IMAGE} {{ a = LpPool<kernel_shape=[2,2], p=3, pads=[1,0,0,1]>(x)
        b = LpNormalization<axis=1>(a) y = GlobalLpPool(b) }}"""),
    "lstm_reversed": (14, f"""({STEPS}, float[1,16,3] w, float[1,16,4] r) => (float y, float h,
        float c) {{ y, h, c = LSTM<hidden_size=4, direction="reverse", clip=2.0, activations=
        ["HardSigmoid","Tanh","LeakyRelu"], activation_alpha=[0.3,0.1], activation_beta=[0.4]>
        (x, w, r) }}"""),
    "matmul_integers": (13, "(int64[n,3] a, int64[3] b) => (int64 y) { y = MatMul(a, b) }"),
    "max_pool_indices": (12, """(float[2,3,h,4] x) => (float y, int64 i)
        { y, i = MaxPool<kernel_shape=[2,2], storage_order=1>(x) }"""),
    "optionals": (18, """(float[n] x) => (float y, bool has)
        { o = Optional(x) y = OptionalGetElement(o) has = OptionalHasElement(o) }"""),
    "pad_axes": (19, f"""{IMAGE} <{ints("p", 1, 2, 0, 1)}, {ints("a", -1, 1)}>
        {{ y = Pad<mode="wrap">(x, p, , a) }}"""),
    "pad_7": (7, f"{IMAGE} {{ y = Pad<pads=[0,0,1,-1,0,1,0,2], value=1.5>(x) }}"),
    "reduce_input_axes": (18, f"""{IMAGE} <{ints("a", -1, 1)}>
        {{ b = ReduceLogSumExp<keepdims=0>(x, a) y = ReduceL2<noop_with_empty_axes=1>(b) }}"""),
    "resize_antialias": (18, resize('mode="linear", antialias=1', "1, 1, 0.6, 0.5")),
    "resize_symmetric": (19, resize('mode="linear", coordinate_transformation_mode='
                                    '"half_pixel_symmetric"')),
    "resize_aspect": (18, f"""{IMAGE} <{ints("s", 8, 8)}>
        {{ y = Resize<axes=[2,3], keep_aspect_ratio_policy="not_larger">(x, , , s) }}"""),
    "resize_10": (10, f"{IMAGE} <float[4] s = {{1, 1, 0.6, 0.7}}> {{ y = Resize(x, s) }}"),
    "rms_norm": (23, "(float[n,8] x, float[8] s) => (float y) { y = RMSNormalization(x, s) }"),
    "rotary": (23, """(float[2,3,4,8] x, float[4,2] c, float[4,2] s, int64[2,4] p) => (float y)
        { y = RotaryEmbedding<interleaved=1, rotary_embedding_dim=4>(x, c, s, p) }"""),
    "rotary_3d": (23, """(float[2,4,16] x, float[2,4,4] c, float[2,4,4] s) => (float y)
        { y = RotaryEmbedding<num_heads=2>(x, c, s) }"""),
    "scatter_max": (18, """(float[3,4] x, int64[2,4] i, float[2,4] u) => (float y)
        { y = ScatterElements<reduction="max">(x, i, u) }"""),
    "sequences": (13, f"""{IMAGE} <int64 i = {{1}}> {{ a = SplitToSequence<axis=1, keepdims=0>(x)
        b = SequenceAt(a, i) c = SequenceErase(a) d = SequenceInsert(c, b, i)
        y = ConcatFromSequence<axis=0, new_axis=1>(d) }}"""),
    "softmax_11": (11, f"{IMAGE} {{ y = Softmax<axis=2>(x) }}"),
    "split_uneven": (18, """(float[n,2] x) => (float a, float b, float c)
        { a, b, c = Split<num_outputs=3>(x) }"""),
    "stft": (17, """(float[2,40,1] x, float[8] w) => (float y) <int64 s = {3}>
        { y = STFT(x, s, w) }"""),
    "tensor_scatter": (24, """(float[2,2,4,3] c, float[2,2,3,3] u, int64[2] i) => (float y)
        { y = TensorScatter<mode="circular">(c, u, i) }"""),
    "top_k_9": (9, "(float[n,6] x) => (float y, int64 i) { y, i = TopK<k=2>(x) }"),
    "unique_rows": (11, """(int64[20,2] x) => (int64 y, int64 f, int64 i, int64 c)
        { y, f, i, c = Unique<axis=0, sorted=0>(x) }"""),
    "upsample_7": (7, f'{IMAGE} {{ y = Upsample<mode="linear", scales=[1.0,1.0,2.0,3.0]>(x) }}'),
}  # fmt: skip

# ONNX Runtime lacks these, so ONNX's reference implementation judges them.
REFERENCE_CASES = {
    "attention_padded": (24, """(float[2,2,3,4] q, float[2,2,4,4] k, float[2,2,4,4] v, int64[2] l)
        => (float y) { y = Attention<is_causal=1, softcap=2.0>(q, k, v, , , , l) }"""),
    "causal_conv": (29, """(float[2,3,t] x, float[3,1,3] w, float[3] b) => (float y, float s)
        { y, s = CausalConvWithState<dilation=2, activation="silu">(x, w, b) }"""),
    "cumulative": (29, """(float[2,n] x) => (float y, float z) <int64 a = {1}>
        { y = CumProd<reverse=1, exclusive=1>(x, a) z = LogCumSumExp<axis=1>(x) }"""),
    "deform_conv": (22, """(float[2,4,5,4] x, float[6,2,2,3] w, float[2,24,3,2] o, float[6] b,
        float[2,12,3,2] m) => (float y) { y = DeformConv<group=2, offset_group=2, strides=[2,1],
        pads=[1,0,1,0]>(x, w, o, b, m) }"""),
    "gemm_3d": (29, "(float[2,3,4] a, float[3,5] b) => (float y) { y = Gemm<transA=1>(a, b) }"),
    "hamming_29": (29, "() => (float y) <int64 n = {8}> { y = HammingWindow(n) }"),
    "scatter_mean": (29, """(float[3,4] x, int64[5,4] i, float[5,4] u) => (float y)
        { y = ScatterElements<reduction="mean">(x, i, u) }"""),
    "gated": (29, """(float[n] a, float[n] b) => (float y)
        { c = SwiGLU<alpha=0.5>(a, b) d = GeGLU(c, a) y = Swish(d) }"""),
    "inverse_half_dft": (20, """(float[2,5,2] x) => (float y)
        { y = DFT<inverse=1, onesided=1>(x) }"""),
    "log1p_expm1": (29, "(float[50] x) => (float y, float z) { y = Expm1(x) z = Log1p(y) }"),
    "lstm_batch_first": (14, """(float[2,5,3] x, float[1,16,3] w, float[1,16,4] r) => (float y)
        { y = LSTM<hidden_size=4, layout=1>(x, w, r) }"""),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_matches_onnxruntime(tools: Tools, tmp_path: Path, name: str) -> None:
    opset, graph = CASES[name]
    check(tools, tmp_path, parse(graph, opset))


@pytest.mark.parametrize("name", REFERENCE_CASES)
def test_matches_reference(tools: Tools, tmp_path: Path, name: str) -> None:
    opset, graph = REFERENCE_CASES[name]
    model = parse(graph, opset)
    inputs = random_inputs(model)
    expected = run_reference(model, inputs)
    assert_same(tools.run(tools.convert(save(model, tmp_path)), inputs), expected)
