// The exact Euclidean distance to the nearest zero, one axis at a time: a count of steps along the
// outermost, and then a lower envelope along each other (Meijster, Roerdink and Hesselink, 2000).
#pragma once

#include "custom_ops/image/distance_transform/distance_transform_geometry.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

// The greatest finite T.
template <typename T>
inline constexpr Wide<T> kFarthest =
    std::is_same_v<T, Half>       ? 65504.0f
    : std::is_same_v<T, BFloat16> ? 0x1.fep127f
                                  : std::numeric_limits<Wide<T>>::max();

// What a pass along one axis reads and writes. Infinity stands for "no zero so far".
struct Pass {
  double step;      // The length of the steps that it reads, or 0 if it reads squared distances.
  double weight;    // The square of this axis's spacing.
  double farthest;  // The last pass writes distances. The one before has infinity, and squares.

  TFA_HOST_DEVICE static Pass Down(const Metric& metric) {
    return {metric.outer, metric.down * metric.down, INFINITY};
  }

  TFA_HOST_DEVICE static Pass Across(const Masks& masks, const Metric& metric) {
    return {masks.are_volumes ? 0 : metric.outer, metric.across * metric.across, metric.farthest};
  }

  TFA_HOST_DEVICE bool is_last() const { return farthest < INFINITY; }
};

// One line. Each finite input gives a parabola of squared distances, and the answer is their lower
// envelope. A GPU's threads write one pixel at a time, to stay `kInStep` with their neighbours.
template <typename W, bool kInStep = false>
struct Envelope {
  Pass pass;
  const W* input;
  W* output;
  int64_t size, input_stride, output_stride;

  TFA_HOST_DEVICE void Solve() const {
    // `output` first holds a stack of the envelope's vertices. Entry k serves no x below k, so
    // filling in the answers from the right overwrites only what is done with.
    int64_t top = -1;
    Parabola lowest{};
    for (int64_t x = 0; x < size; ++x) {
      if (!(input[x * input_stride] < INFINITY)) continue;
      Parabola next = At(x);
      while (top >= 0 && Value(lowest, lowest.start) > Value(next, lowest.start)) Pop(top, lowest);
      if (top >= 0) next.start = FirstWin(lowest, next, lowest.start + 1);
      if (next.start >= size) continue;
      lowest = next;
      output[++top * output_stride] = x;
    }
    for (int64_t end = size; end > 0;) {
      while (end <= lowest.start) Pop(top, lowest);
      const int64_t begin = kInStep ? end - 1 : lowest.start;
      Fill(top < 0, lowest, begin, end);
      end = begin;
    }
  }

  struct Parabola {
    double vertex, height;
    int64_t start;  // The first x at which it is the lowest.
  };

  TFA_HOST_DEVICE Parabola At(int64_t x) const {
    const double value = input[x * input_stride], length = value * pass.step;
    return {static_cast<double>(x), pass.step > 0 ? length * length : value, 0};
  }

  TFA_HOST_DEVICE double Value(const Parabola& parabola, int64_t x) const {
    const double gap = x - parabola.vertex;
    return pass.weight * (gap * gap) + parabola.height;
  }

  // Indices of 32 bits let a compiler turn them into doubles in vectors.
  TFA_HOST_DEVICE void Fill(bool is_far, Parabola lowest, int32_t begin, int32_t end) const {
    const Pass own = pass;
    for (int32_t x = begin; x < end; ++x) {
      const double gap = x - lowest.vertex, square = own.weight * (gap * gap) + lowest.height;
      output[x * output_stride] = is_far          ? own.farthest
                                  : own.is_last() ? std::sqrt(square)
                                                  : square;
    }
  }

  // The first x at which `right` is below `left`. Rounding must not take it below `least`.
  TFA_HOST_DEVICE int64_t FirstWin(const Parabola& left, const Parabola& right,
                                   int64_t least) const {
    const double slope = pass.weight * (right.vertex - left.vertex);
    const double x =
        (right.height - left.height + slope * (right.vertex + left.vertex)) / (2 * slope);
    return x < least ? least : x < size ? static_cast<int64_t>(x) + 1 : size;
  }

  TFA_HOST_DEVICE void Pop(int64_t& top, Parabola& lowest) const {
    if (--top < 0) return;
    lowest = At(output[top * output_stride]);
    if (top > 0) lowest.start = FirstWin(At(output[(top - 1) * output_stride]), lowest, top);
  }
};

// Makes bytes of wider pixels. It reads their bits, so that no flag makes a subnormal zero.
template <typename Bits>
struct NonzeroStep {
  const Bits* pixels;
  Bits magnitude;
  uint8_t* flags;

  TFA_HOST_DEVICE void operator()(int64_t i) const { flags[i] = (pixels[i] & magnitude) != 0; }
};

// Half precision is computed in float, and then saturates.
template <typename T>
struct NarrowStep {
  const Wide<T>* from;
  T* to;
  Wide<T> farthest = kFarthest<T>;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    to[i] = Narrow<T>(from[i] < farthest ? from[i] : farthest);
  }
};

}  // namespace tfa
