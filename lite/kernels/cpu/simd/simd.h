// What the files of this folder share. The build names their ISA and its vector layer.
// They use nothing of the standard library that could be emitted out of line, since the linker
// might then pick this ISA's copy for every CPU.
#pragma once

#include SKIFF_VECTOR_HEADER
#include "lite/kernels/cpu/microkernels.h"

// Arrays of vectors stay in registers only if every loop over them is unrolled and inlined.
#if !defined(SKIFF_UNROLL)
#define SKIFF_UNROLL _Pragma("GCC unroll 32")
#endif
#define SKIFF_INLINE [[gnu::always_inline]] inline
#define SKIFF_INLINE_LAMBDA __attribute__((always_inline))

namespace skiff::SKIFF_ISA {

using cpu::Epilogue, cpu::Source, cpu::Target;

void RunGemm(const cpu::Gemm& gemm);
void RunDepthwise(const cpu::Depthwise& job);
void WinogradWeights(int size, int count, Source taps, Target points);
void WinogradInput(const cpu::WinogradTile& tile, Source image, Target points);
void WinogradOutput(const cpu::WinogradTile& tile, Source points, const Epilogue& epilogue);
void WinogradFewTiles(const cpu::FewTilesProduct& product);
void RunUnary(const UnaryFn& fn, int rows, int columns, Source input, Target output);
void RunBinary(BinaryKind kind, const UnaryFn& activation, int rows, int columns, cpu::Side a,
               cpu::Side b, Target output);
void Normalise(const cpu::Normalising& how, int rows, int columns, Source input, Target output);
void SoftmaxRows(int rows, int columns, Source input, Target output);
void SoftmaxColumns(int rows, int columns, Source input, Target output);
void RunPool(const cpu::Pooling& pooling);
void ReduceRows(bool maximum, float scale, int rows, int columns, Source input, float* output);
void ColumnDeviations(int rows, int columns, Source input, const float* means, float* squares);
void ScaleColumns(int rows, int columns, Source input, const float* scales, const float* shifts,
                  Target output);
void RunBlend(const cpu::Blend& blend, int rows, int columns, Source input, Target output);
void CopyRows(int rows, int columns, Source input, Target output);
void TransposeRows(int rows, int columns, Source input, Target output);

// Only with an ordered layer. They do as many of the first channels as suit them, and return that.
int RunOrderedDepthwise(const cpu::Depthwise& job);
int RunOrderedPool(const cpu::Pooling& pooling);

inline constexpr float kHuge = __builtin_inff();

// ARMv8 cores follow a stream of weights unaided.
inline constexpr bool kPrefetchesWeights = !kOrdered || kRegisters < 32;

constexpr int Lesser(int a, int b) { return a < b ? a : b; }
constexpr int Greater(int a, int b) { return a < b ? b : a; }

SKIFF_INLINE bool IsWithin(int position, int extent) {
  return static_cast<unsigned>(position) < static_cast<unsigned>(extent);
}

// The bits from `first` up to `end`, both of which may lie outside 0 to 31.
SKIFF_INLINE uint32_t BitsBetween(int first, int end) {
  const auto below = [](int bit)
                         SKIFF_INLINE_LAMBDA { return (1U << Lesser(Greater(bit, 0), 31)) - 1; };
  return below(end) & ~below(first);
}

// Keeps the compiler from hoisting what depends on `x` out of a loop, and then spilling it.
template <class T>
SKIFF_INLINE T Opaque(T x) {
  asm volatile("" : "+r"(x));
  return x;
}

// The number of lanes in use: all of them, which the type tells the compiler, or an int.
struct AllLanes {
  constexpr operator int() const { return kLanes; }
};
SKIFF_INLINE Vec Load(const float* from, AllLanes /*lanes*/) { return Load(from); }
SKIFF_INLINE Vec Load(const float* from, int lanes) { return LoadFirst(from, lanes); }
SKIFF_INLINE void Store(float* to, Vec x, AllLanes /*lanes*/) { Store(to, x); }
SKIFF_INLINE void Store(float* to, Vec x, int lanes) { StoreFirst(to, x, lanes); }

template <class Lanes>
SKIFF_INLINE Vec LoadOrZero(const float* from, ptrdiff_t offset, Lanes lanes) {
  return from != nullptr ? Load(from + offset, lanes) : Splat(0);
}

// Loads a vector, and moves `from` on. An ordered layer does that in one instruction.
template <class Float>
SKIFF_INLINE Vec LoadAndStep(Float*& from, ptrdiff_t floats) {
  from += floats;
  return Load(from - floats);
}

// Calls body(position, lanes) for each vector of `count` elements.
template <class Body>
SKIFF_INLINE void ForEachVector(int count, const Body& body) {
  int position = 0;
  for (; position + kLanes <= count; position += kLanes) body(position, AllLanes());
  if (position < count) body(position, count - position);
}

// Rows without gaps are one long row, which has only one tail.
SKIFF_INLINE void JoinDenseRows(int& rows, int& columns, Source input, Target output) {
  if (input.stride != columns || output.stride != columns) return;
  columns *= rows;
  rows = 1;
}

SKIFF_INLINE Vec HardSigmoid(Vec x, Vec alpha, Vec beta) {
  return AtMost(AtLeast(MulAdd(x, alpha, beta), Splat(0)), Splat(1));
}

// Kernels apply a clip in registers. Any other activation follows, while the rows are in cache.
class SplitActivation {
 public:
  explicit SplitActivation(const UnaryFn& fn)
      : fn_(fn), low_(clips() ? fn.alpha() : -kHuge), high_(clips() ? fn.beta() : kHuge) {}

  bool clips() const { return fn_.kind() == UnaryKind::kClip; }
  SKIFF_INLINE Vec Clip(Vec x) const { return AtMost(AtLeast(x, Splat(low_)), Splat(high_)); }

  void Finish(int rows, int columns, Target output) const {
    if (fn_.kind() > UnaryKind::kClip) RunUnary(fn_, rows, columns, output, output);
  }

 private:
  UnaryFn fn_;
  float low_;
  float high_;
};

}  // namespace skiff::SKIFF_ISA
