#include "tests/fuzz/optimized/agreement.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "lite/conformance/samples.h"
#include "lite/model/weight_layout.h"
#include "lite/operators/quantised.h"

namespace skiff::fuzz {
namespace {

// Float kernels sum in their own orders, so they are compared on small numbers only.
constexpr float kLargestTame = 8;
constexpr float kTolerance = 0.02f;

bool IsTame(float number) { return std::abs(number) <= kLargestTame; }

bool IsTame(const Tensor& tensor) {
  if (tensor.quantised()) {
    return std::ranges::all_of(tensor.quantisation->scales,
                               [](float scale) { return IsTame(scale * UINT8_MAX); }) &&
           SizeOf(tensor.type) == 1;
  }
  if (tensor.type != DType::kF32 || tensor.data == nullptr) return tensor.type != DType::kF16;
  const size_t count = StoredBytes(tensor.type, tensor.shape, tensor.layout) / sizeof(float);
  return std::all_of(tensor.as<float>(), tensor.as<float>() + count,
                     [](float number) { return IsTame(number); });
}

// Whether small errors in the op's sums stay small in its result.
bool IsSmooth(const Node& node) {
  if (const auto* resize = node.attributes.AskResize()) return IsTame(resize->cubic_a);
  if (const auto* reduce = node.attributes.AskReduce()) return reduce->kind != ReduceKind::kProduct;
  const UnaryFn fn = FusedActivation(node.attributes);
  const bool smooth = IsIdentity(fn) || (fn.kind() == UnaryKind::kClip && fn.alpha() <= fn.beta());
  return smooth && ((node.op() >= Op::kConv && node.op() <= Op::kPool) || node.is<SoftmaxAttrs>() ||
                    (node.is<BinaryAttrs>() && node.attrs<BinaryAttrs>().kind <= BinaryKind::kMul));
}

}  // namespace

void AbortUnlessAgreed(const Graph& graph, std::span<const Tensor> cpu,
                       std::span<const Tensor> host) {
  std::vector<Tensor> values(graph.values.begin(), graph.values.end());
  std::vector<size_t> positions(values.size());
  for (size_t i = 0; i < graph.outputs.size(); ++i) positions[graph.outputs[i]] = i;
  std::vector<bool> differs(values.size());
  for (const Node& node : graph.nodes) {
    bool same_inputs = node.subgraphs.empty();
    bool tame = IsSmooth(node);
    for (const ValueId id : node.inputs) {
      same_inputs &= id == kAbsent || !differs[id];
      tame &= id == kAbsent || IsTame(values[id]);
    }
    for (const ValueId id : node.outputs) {
      const Tensor& got = cpu[positions[id]];
      const Tensor& expected = host[positions[id]];
      values[id].shape = expected.shape;
      values[id].data = expected.data;
      differs[id] = got.shape != expected.shape ||
                    std::memcmp(got.data, expected.data, expected.bytes()) != 0;
      const bool exact = got.type != DType::kF32 || MovesElements(node.op()) ||
                         node.is<SelectAttrs>() || node.is<CastAttrs>();
      if (!same_inputs || !differs[id] || (!exact && !tame)) continue;
      const std::string mismatch = Mismatch(got, expected, exact ? 0 : kTolerance);
      if (mismatch.empty()) continue;
      std::fputs(Str("the CPU differs from the host at ", node, ": ", mismatch, "\n").c_str(),
                 stderr);
      std::abort();
    }
  }
}

}  // namespace skiff::fuzz
