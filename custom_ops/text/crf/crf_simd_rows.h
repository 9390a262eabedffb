// Arithmetic on rows of one number for each tag, padded to whole vectors. For `*_simd.cc` files.
#pragma once

#include <limits>
#include <vector>

#include "custom_ops/runtime/core/shape.h"
#include "custom_ops/runtime/simd/lanes.h"

namespace tfa {
// Unnamed, so that each instruction set keeps its own copy.
namespace {

template <typename T>
constexpr T kInfinity = std::numeric_limits<T>::infinity();

template <typename T>
int64_t PaddedWidth(int64_t tags) {
  return CeilDiv(tags, kLanes<T>) * kLanes<T>;
}

// A matrix whose rows start on vector boundaries.
template <typename T>
class Rows {
 public:
  Rows(int64_t count, int64_t width, T fill = 0) : width_(width) {
    RequireFitsInMemory({count, width}, sizeof(T));
    storage_.assign(count * width + kLanes<T>, fill);
    const auto address = reinterpret_cast<uintptr_t>(storage_.data());
    first_ = storage_.data() + -address % kVectorBytes / sizeof(T);
  }
  Rows(const Rows&) = delete;

  int64_t width() const { return width_; }
  T* operator[](int64_t row) { return first_ + row * width_; }
  const T* operator[](int64_t row) const { return first_ + row * width_; }

 private:
  int64_t width_;
  std::vector<T> storage_;
  T* first_;
};

// What to subtract from a row so that its largest number becomes zero. It passes over NaN, and is
// finite for a row of minus infinity, which then stays as it is.
template <typename T>
TFA_INLINE T Peak(const T* row, int64_t width) {
  auto peak = Splat<Vec<T>>(std::numeric_limits<T>::lowest());
  for (int64_t j = 0; j < width; j += kLanes<T>) peak = Max(peak, Load(row + j));
  return LargestLane(peak);
}

struct SumOfProducts {
  static constexpr float kEmpty = 0;
  template <typename V>
  static TFA_INLINE V Include(V total, Lane<V> factor, V row) {
    return total + factor * row;
  }
};

struct MaxOfSums {
  static constexpr float kEmpty = -kInfinity<float>;
  template <typename V>
  static TFA_INLINE V Include(V total, Lane<V> factor, V row) {
    return Max(total, factor + row);
  }
};

// A row vector, whose `count` factors lie `stride` apart, times the first `count` rows of a matrix.
// The results for kVectors vectors of columns at a time stay in registers.
template <typename Semiring, typename T, int kVectors = 6>
void Multiply(const T* factors, int64_t stride, int64_t count, const Rows<T>& matrix, T* result,
              int64_t column = 0) {
  const int64_t width = matrix.width();
  for (; column + kVectors * kLanes<T> <= width; column += kVectors * kLanes<T>) {
    Vec<T> totals[kVectors];
    for (auto& total : totals) total = Splat<Vec<T>>(Semiring::kEmpty);
    const T* row = matrix[0] + column;
    for (int64_t i = 0; i < count; ++i) {
      for (int v = 0; v < kVectors; ++v) {
        totals[v] = Semiring::Include(totals[v], factors[i * stride],
                                      Load(row + i * width + v * kLanes<T>));
      }
    }
    for (int v = 0; v < kVectors; ++v) Store(totals[v], result + column + v * kLanes<T>);
  }
  if constexpr (kVectors > 1) {
    if (column < width)
      Multiply<Semiring, T, kVectors - 1>(factors, stride, count, matrix, result, column);
  }
}

// How many sequences make a task that is worth a thread.
inline int64_t SequencesPerTask(int64_t steps, int64_t tags) {
  return CeilDiv(BlockFor(tags * tags / 4 + 100), std::max<int64_t>(steps, 1));
}

inline int64_t Longest(const int64_t* lengths, int64_t begin, int64_t end) {
  return *std::max_element(lengths + begin, lengths + end);
}

}  // namespace
}  // namespace tfa
