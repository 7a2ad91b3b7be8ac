// Anchors, box decoding and region pooling. Boxes are x1 y1 x2 y2, and pairs are x y.
#include <algorithm>
#include <cmath>

#include "lite/importers/paddle/op_context.h"

namespace skiff::paddle {
namespace {

using ops::Apply;

Expr Floats(Expr x) { return ops::CastTo(x, DType::kF32); }
Expr Last(Expr x, int64_t start, int64_t end) { return ops::SliceAxis(x, -1, start, end); }
Expr Beside(Expr a, Expr b) { return ops::Concatenate({a, b}, -1); }

// [rows, width]
Expr Table(const OpContext& op, const Reals& items, int64_t width) {
  return ops::ReshapeTo(Floats(op.builder().Constant({std::ssize(items)}, items)), Ints{-1, width});
}

// The width and height of an NCHW tensor.
Expr SizeOfImage(Expr x) { return Floats(x.builder().Ints({x.extent(3), x.extent(2)})); }

// [H, W, 2]: the column and row of each pixel of an NCHW tensor.
Expr PixelGrid(Expr x) {
  const Expr shape = x.builder().Ints({x.extent(2), x.extent(3)});
  const Expr columns = Floats(ops::Iota(ops::ExtentOf(x, 3)));
  const Expr rows = AppendAxes(Floats(ops::Iota(ops::ExtentOf(x, 2))), 2);
  return ops::Stack({ops::ExpandTo(columns, shape), ops::ExpandTo(rows, shape)}, -1);
}

// ---- Prior boxes ----

// Real models have a few dozen. Their number is a product of lists, so it could outgrow the file.
void RequireFewPriors(uint64_t count) {
  constexpr uint64_t kMostPriors = 4096;
  Require(count <= kMostPriors, "it has more than the limit of ", kMostPriors,
          " priors for each pixel");
}

// The distance between the features' pixels, in the image.
Expr PriorStep(const OpContext& op) {
  const std::vector<float> step = {op.Float("step_w", 0), op.Float("step_h", 0)};
  if (step[0] != 0 && step[1] != 0) return op.builder().Constant({2}, step);
  return SizeOfImage(op.In("Image")) / SizeOfImage(op.In("Input"));
}

// The near and far corners [H, W, priors, 2], as fractions of the image.
std::pair<Expr, Expr> PriorCorners(const OpContext& op, Expr sizes, ops::Operand shifts) {
  const Expr pixels = (PixelGrid(op.In("Input")) + op.Float("offset", 0.5f)) * PriorStep(op);
  const Expr centres = ops::Unsqueeze(pixels, {2}) + shifts;
  const Expr image = SizeOfImage(op.In("Image"));
  return {(centres - sizes / 2) / image, (centres + sizes / 2) / image};
}

Expr FinishPriors(const OpContext& op, Expr boxes) {
  if (op.Bool("clip", true)) boxes = Apply(UnaryKind::kClip, boxes, 0, 1);
  if (op.Bool("flatten_to_2d", false)) boxes = ops::FlattenAxes(boxes, 0, 3);
  const Expr variances = Table(op, op.RealList("variances", {0.1, 0.1, 0.2, 0.2}), 4);
  op.Set("Variances", ops::ExpandTo(variances, ops::ShapeOf(boxes)));
  return boxes;
}

// Each ratio once, with its inverse if the op flips them, and 1 first.
Reals AspectRatios(const OpContext& op) {
  Reals ratios = {1};
  for (const double ratio : op.RealList("aspect_ratios")) {
    const auto same = [&](double known) { return std::abs(known - ratio) < 1e-6; };
    if (std::any_of(ratios.begin(), ratios.end(), same)) continue;
    ratios.push_back(ratio);
    if (op.Bool("flip", true)) ratios.push_back(1 / ratio);
    RequireFewPriors(ratios.size());
  }
  return ratios;
}

Expr PriorBox(OpContext& op) {
  const Reals least = op.RealList("min_sizes");
  const Reals most = op.RealList("max_sizes");
  Require(most.empty() || most.size() == least.size(), "it has ", most.size(), " max_sizes for ",
          least.size(), " min_sizes");
  const Reals ratios = AspectRatios(op);
  RequireFewPriors(uint64_t{least.size()} * ratios.size() + most.size());
  Reals sizes;
  for (size_t i = 0; i < least.size(); ++i) {
    const ptrdiff_t second = std::ssize(sizes) + 2;
    for (const double ratio : ratios) {
      sizes.insert(sizes.end(), {least[i] * std::sqrt(ratio), least[i] / std::sqrt(ratio)});
    }
    if (most.empty()) continue;
    const bool early = op.Bool("min_max_aspect_ratios_order", false);
    sizes.insert(early ? sizes.begin() + second : sizes.end(), 2, std::sqrt(least[i] * most[i]));
  }
  const auto [near, far] = PriorCorners(op, Table(op, sizes, 2), 0);
  return FinishPriors(op, Beside(near, far));
}

// Each size is repeated on a square lattice around the pixel, a whole number of pixels apart.
Expr DensityPriorBox(OpContext& op) {
  const Reals sides = op.RealList("fixed_sizes");
  const Ints densities = op.IntList("densities");
  Require(densities.size() == sides.size(), "it has ", densities.size(), " densities for ",
          sides.size(), " fixed_sizes");
  const Reals ratios = op.RealList("fixed_ratios");
  Reals rows;  // Width, height, lattice column, lattice row and density.
  for (size_t i = 0; i < sides.size(); ++i) {
    const int64_t density = densities[i];
    Require(density > 0 && density <= 64, "a density of ", density, " is invalid");
    RequireFewPriors(rows.size() / 5 + static_cast<uint64_t>(density * density) * ratios.size());
    for (const double ratio : ratios) {
      for (int64_t cell = 0; cell < density * density; ++cell) {
        rows.insert(rows.end(), {sides[i] * std::sqrt(ratio), sides[i] / std::sqrt(ratio)});
        for (const int64_t n : {cell % density, cell / density, density}) {
          rows.push_back(static_cast<double>(n));
        }
      }
    }
  }
  const Expr table = Table(op, rows, 5);
  const Expr step =
      Apply(UnaryKind::kFloor, ops::ReduceAxes(ReduceKind::kMean, PriorStep(op), {0}, true));
  const Expr spacing = Apply(UnaryKind::kFloor, step / Last(table, 4, 5));
  const auto [near, far] =
      PriorCorners(op, Last(table, 0, 2), (Last(table, 2, 4) + 0.5) * spacing - step / 2);
  return FinishPriors(op,
                      Beside(Apply(BinaryKind::kMax, near, 0), Apply(BinaryKind::kMin, far, 1)));
}

// ---- Decoding ----

Expr BoxCoder(OpContext& op) {
  const bool decodes =
      op.Choice<bool>("code_type", {{"encode_center_size", false}, {"decode_center_size", true}});
  const bool inclusive = !op.Bool("box_normalized", true);
  const auto size_of = [&](Expr boxes) {
    return Last(boxes, 2, 4) - Last(boxes, 0, 2) + inclusive;
  };
  const auto aligned = [&](Expr per_prior) {
    return decodes && op.Int("axis", 0) == 1 ? ops::Unsqueeze(per_prior, {1}) : per_prior;
  };
  const Expr priors = aligned(op.In("PriorBox"));
  const Expr variances = op.Has("PriorBoxVar")
                             ? aligned(op.In("PriorBoxVar"))
                             : Table(op, op.RealList("variance", {1, 1, 1, 1}), 4);
  const Expr prior_size = size_of(priors);
  const Expr prior_centre = Last(priors, 0, 2) + prior_size / 2;
  if (!decodes) {
    const Expr boxes = ops::Unsqueeze(op.In("TargetBox"), {1});
    const Expr shift = ((Last(boxes, 0, 2) + Last(boxes, 2, 4)) / 2 - prior_centre) / prior_size;
    const Expr growth = Apply(UnaryKind::kAbs, size_of(boxes) / prior_size);
    return Beside(shift, Apply(UnaryKind::kLog, growth)) / variances;
  }
  const Expr deltas = op.In("TargetBox") * variances;
  const Expr centre = Last(deltas, 0, 2) * prior_size + prior_centre;
  const Expr half = Apply(UnaryKind::kExp, Last(deltas, 2, 4)) * (prior_size / 2);
  return Beside(centre - half, inclusive ? centre + half - 1 : centre + half);
}

// [N, anchors * fields, H, W] -> [N, anchors, H, W, fields]
Expr ByAnchor(Expr x, int64_t anchors, int64_t fields) {
  const Ints shape = {x.extent(0), x.extent(2), x.extent(3), anchors, fields};
  return ops::MoveAxis(ops::ReshapeTo(ops::ChannelsLast(x), shape), 3, 1);
}

Expr YoloBox(OpContext& op) {
  const Expr x = op.In();
  const Expr anchors = ops::Unsqueeze(Table(op, op.RealList("anchors"), 2), {1, 2});
  const int64_t count = anchors.extent(0);
  const bool iou_aware = op.Bool("iou_aware", false);
  const Expr fields = ByAnchor(iou_aware ? ops::SliceAxis(x, 1, count, INT64_MAX) : x, count,
                               int64_t{5} + op.Int32("class_num", 1));
  const auto sigmoid = [](Expr logits) { return Apply(UnaryKind::kSigmoid, logits); };

  Expr confidence = sigmoid(Last(fields, 4, 5));
  if (iou_aware) {
    const float weight = op.Float("iou_aware_factor", 0.5f);
    const Expr iou = sigmoid(ByAnchor(ops::SliceAxis(x, 1, 0, count), count, 1));
    confidence =
        Apply(BinaryKind::kPow, confidence, 1 - weight) * Apply(BinaryKind::kPow, iou, weight);
  }
  const Expr doubtful = Apply(BinaryKind::kLess, confidence, op.Float("conf_thresh", 0.01f));
  const Expr scores = sigmoid(Last(fields, 5, INT64_MAX)) * ops::Where(doubtful, 0, confidence);
  op.Set("Scores", ops::FlattenAxes(scores, 1, 4));

  const Expr image =
      ops::Unsqueeze(Floats(ops::Take(op.In("ImgSize"), op.builder().Ints({1, 0}), 1)), {1, 2, 3});
  const Expr cell = image / SizeOfImage(x);
  const float stretch = op.Float("scale_x_y", 1);
  const Expr centre =
      (sigmoid(Last(fields, 0, 2)) * stretch + (PixelGrid(x) - (stretch - 1) / 2)) * cell;
  const Expr half = Apply(UnaryKind::kExp, Last(fields, 2, 4)) *
                    (anchors / (2 * op.Float("downsample_ratio", 32)) * cell);
  const Expr boxes = op.Bool("clip_bbox", true)
                         ? Beside(Apply(BinaryKind::kMax, centre - half, 0),
                                  Apply(BinaryKind::kMin, centre + half, image - 1))
                         : Beside(centre - half, centre + half);
  return ops::FlattenAxes(ops::Where(doubtful, 0, boxes), 1, 4);
}

Expr AlignRegions(OpContext& op) {
  const Expr boxes = op.In("ROIs");
  Require(op.Has("RoisNum"), "regions that only a LoD assigns to images are not supported");
  // A box's image is the number of images whose boxes end at or before it.
  const Expr ends = op.builder().Add(CumSumAttrs(), {op.IntVector("RoisNum")});
  const Expr past =
      Apply(BinaryKind::kLessEqual, ends, AppendAxes(ops::Iota(ops::ExtentOf(boxes, 0)), 2));
  const Expr images = ops::ReduceAxes(ReduceKind::kSum, ops::CastTo(past, DType::kI64), {1}, false);
  RoiAlignAttrs attrs;
  attrs.height = op.Int32("pooled_height", 1);
  attrs.width = op.Int32("pooled_width", 1);
  attrs.sampling_ratio = std::max(op.Int32("sampling_ratio", -1), 0);
  attrs.spatial_scale = op.Float("spatial_scale", 1);
  attrs.aligned = op.Bool("aligned", false);
  return ops::ChannelsFirst(op.builder().Add(attrs, {ops::ChannelsLast(op.In()), boxes, images}));
}

constexpr OpEntry kRows[] = {
    {"prior_box", PriorBox, "Input Image", "Boxes Variances"},
    {"density_prior_box", DensityPriorBox, "Input Image", "Boxes Variances"},
    {"box_coder", BoxCoder, "PriorBox PriorBoxVar TargetBox", "OutputBox"},
    {"yolo_box", YoloBox, "X ImgSize", "Boxes Scores"},
    {"roi_align", AlignRegions, "X ROIs RoisNum"},
};

}  // namespace

OpRows BoxOps() { return kRows; }

}  // namespace skiff::paddle
