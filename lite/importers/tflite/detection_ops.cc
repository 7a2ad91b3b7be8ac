// Box decoding and non-maximum suppression. Their outputs have fixed sizes, and end in zeros.
#include <algorithm>
#include <cmath>

#include "lite/importers/tflite/flex_map.h"
#include "lite/importers/tflite/source_op.h"

namespace skiff::tflite {
namespace {

using ops::Apply;
using ops::Ints;

// The bound that turns the canonical op's "above" into "at least".
float JustBelow(float threshold) {
  // Some CPUs take the numbers nearest to zero for zero.
  return threshold == 0 ? -std::numeric_limits<float>::min()
                        : std::nextafter(threshold, -kInfinity);
}

// Vectors with an item for each box that is kept.
struct Kept {
  Expr boxes, classes, scores;
};

// boxes [N, 4], scores [C, N]
Kept Suppress(Expr boxes, Expr scores, Expr per_class, float overlap, Expr score_threshold) {
  GraphBuilder& builder = boxes.builder();
  const std::vector<Expr> kept = builder.AddNode(
      MakeAttributes(NmsAttrs{}), {ops::Unsqueeze(boxes, {0}), ops::Unsqueeze(scores, {0}),
                                   per_class, builder.Scalar(overlap), score_threshold});
  const auto column = [&](int i) { return ops::Take(kept[0], builder.Scalar(i, DType::kI64), 1); };
  return {column(2), column(1), kept[1]};
}

// Adds zeros to `axis` until it has `extent`, an int64 [1].
Expr FillUp(Expr x, int axis, Expr extent) {
  const Expr pads = ops::Concatenate({x.builder().Ints({0}), extent - ops::ExtentOf(x, axis)}, 0);
  const Expr shape = ops::ShapeOf(x);
  // The reshape shows the optimizer that the extent no longer varies.
  return ops::ReshapeTo(ops::PadAxes(x, {axis}, pads, Border::kConstant),
                        ops::Concatenate({ops::SliceAxis(shape, 0, 0, axis), extent,
                                          ops::SliceAxis(shape, 0, axis + 1, INT64_MAX)},
                                         0));
}

template <bool kWithScores>
Results NonMaxSuppression(const SourceOp& op) {
  Require(!kWithScores || op.FloatInput(5, "sigma") == 0, "soft suppression is not supported");
  const Expr limit = op.IntsInput(2);
  const Kept kept = Suppress(op.Input(0), ops::Unsqueeze(op.Input(1), {0}), limit,
                             JustBelow(op.FloatInput(3, "the overlap threshold")), op.Input(4));
  std::vector<Expr> outputs = {ops::CastTo(FillUp(kept.boxes, 0, limit), DType::kI32)};
  if (kWithScores) outputs.push_back(FillUp(kept.scores, 0, limit));
  outputs.push_back(ops::CastTo(ops::Squeeze(ops::ShapeOf(kept.boxes), {0}), DType::kI32));
  return outputs;
}

// A custom op's options, as a FlexBuffers map.
class Settings {
 public:
  explicit Settings(std::span<const std::byte> bytes) {
    auto attributes = ReadFlexMap(bytes);
    Require(attributes.has_value(), "its options are damaged");
    attributes_ = *std::move(attributes);
  }

  float Number(const char* key, std::optional<float> fallback = {}) const {
    const auto found = std::ranges::find(attributes_, key, &CustomAttributeAttrs::name);
    const bool given = found != attributes_.end();
    if (given && found->floats.size() == 1) return found->floats.front();
    if (given && found->ints.size() == 1) return static_cast<float>(found->ints.front());
    Require(fallback.has_value(), "it has no number for ", key);
    return *fallback;
  }

  int64_t Positive(const char* key, std::optional<float> fallback = {}) const {
    const float value = Number(key, fallback);
    Require(value >= 1 && value < 0x1p24f, key, " is ", value, "; expected a positive count");
    return static_cast<int64_t>(value);
  }

 private:
  std::vector<CustomAttributeAttrs> attributes_;
};

// Offsets and anchors are rows of y, x, height and width; boxes are rows of two corners.
Expr DecodeBoxes(const Settings& settings, Expr offsets, Expr anchors) {
  const auto pair = [](Expr rows, int first) { return ops::SliceAxis(rows, 1, first, first + 2); };
  const auto scales = [&](const char* first, const char* second) {
    return offsets.builder().Constant<float>({2},
                                             {settings.Number(first), settings.Number(second)});
  };
  const Expr size = pair(anchors, 2);
  const Expr centre = pair(offsets, 0) / scales("y_scale", "x_scale") * size + pair(anchors, 0);
  const Expr half =
      Apply(UnaryKind::kExp, pair(offsets, 2) / scales("h_scale", "w_scale")) * (size * 0.5);
  return ops::Concatenate({centre - half, centre + half}, 1);
}

std::vector<Expr> Best(Expr scores, Expr count) {
  return scores.builder().AddNode(MakeAttributes(TopKAttrs{.axis = scores.Axis(-1)}),
                                  {scores, count});
}

Kept SuppressBy(const Settings& settings, Expr boxes, Expr scores, int64_t per_class) {
  GraphBuilder& builder = boxes.builder();
  return Suppress(boxes, ops::Permute(scores, {1, 0}), builder.Ints({per_class}),
                  settings.Number("nms_iou_threshold"),
                  builder.Scalar(JustBelow(settings.Number("nms_score_threshold"))));
}

// Each class competes on its own, and the best of all classes remain. Results are [count, 1].
Kept RegularNms(const Settings& settings, Expr boxes, Expr scores, int64_t most) {
  const Kept all =
      SuppressBy(settings, boxes, scores, settings.Positive("detections_per_class", 100));
  const Expr count = Apply(BinaryKind::kMin, ops::ShapeOf(all.scores), static_cast<double>(most));
  const Expr best = ops::Unsqueeze(Best(all.scores, count)[1], {1});
  return {ops::Take(all.boxes, best, 0), ops::Take(all.classes, best, 0),
          ops::Take(all.scores, best, 0)};
}

// Boxes compete with their best scores, and then name their best classes: [count, labels].
Kept FastNms(const Settings& settings, Expr boxes, Expr scores, int64_t most, int64_t labels) {
  const Expr highest = ops::ReduceAxes(ReduceKind::kMax, scores, {1}, true);
  const Expr kept = SuppressBy(settings, boxes, highest, most).boxes;
  const std::vector<Expr> best = Best(ops::Take(scores, kept, 0), boxes.builder().Ints({labels}));
  return {ops::ExpandTo(ops::Unsqueeze(kept, {1}), ops::ShapeOf(best[0])), best[1], best[0]};
}

// (offsets [1, N, 4 or more], scores [1, N, classes, after any background], anchors [N, 4])
//   -> boxes [1, rows, 4], classes [1, rows], scores [1, rows], count [1]
Results DetectionPostProcess(const SourceOp& op) {
  const Settings settings(op.custom_options());
  GraphBuilder& builder = op.builder();
  const int64_t classes = settings.Positive("num_classes");
  const int64_t most = settings.Positive("max_detections");
  const int64_t labels = settings.Positive("max_classes_per_detection");
  const Expr all_scores = ops::Squeeze(op.Input(1), {0});
  const int64_t columns = all_scores.extent(1);
  Require(columns == classes || columns == classes + 1, "the scores are ", op.Input(1).shape(),
          "; expected ", classes, " classes and at most one background");
  const Expr scores = ops::SliceAxis(all_scores, 1, columns - classes, columns);
  const Expr boxes = DecodeBoxes(settings, ops::Squeeze(op.Input(0), {0}), op.Input(2));

  const bool regular = settings.Number("use_regular_nms", 0) != 0;
  const Kept kept = regular ? RegularNms(settings, boxes, scores, most)
                            : FastNms(settings, boxes, scores, most, std::min(labels, classes));
  const auto as_output = [&](Expr x) {
    if (!regular) x = FillUp(x, 1, builder.Ints({labels}));
    return ops::Unsqueeze(FillUp(ops::FlattenAxes(x, 0, 2), 0, builder.Ints({most * labels})), {0});
  };
  return std::vector{as_output(ops::Take(boxes, kept.boxes, 0)),
                     as_output(ops::CastTo(kept.classes, DType::kF32)), as_output(kept.scores),
                     ops::CastTo(ops::ExtentOf(kept.scores, 0), DType::kF32)};
}

constexpr OpEntry kOps[] = {
    {"NON_MAX_SUPPRESSION_V4", NonMaxSuppression<false>},
    {"NON_MAX_SUPPRESSION_V5", NonMaxSuppression<true>},
    {"TFLite_Detection_PostProcess", DetectionPostProcess},
};

}  // namespace

std::span<const OpEntry> DetectionOps() { return kOps; }

}  // namespace skiff::tflite
