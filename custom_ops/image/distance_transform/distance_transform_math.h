// The exact Euclidean distance to the nearest zero, in two passes: along each column, and then
// along each row (Meijster, Roerdink and Hesselink, 2000).
#pragma once

#include "custom_ops/image/distance_transform/distance_transform_geometry.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

// The greatest finite T, which stands for "no zero in this image".
template <typename T>
inline constexpr Wide<T> kFarthest =
    std::is_same_v<T, Half>       ? 65504.0f
    : std::is_same_v<T, BFloat16> ? 0x1.fep127f
                                  : std::numeric_limits<Wide<T>>::max();

// One channel of one row. Each column with a finite `vertical` distance gives a parabola of squared
// distances, and the answer is their lower envelope.
template <typename W>
struct Envelope {
  const W* vertical;
  W* distances;
  int64_t width, step;

  TFA_HOST_DEVICE void Solve(W farthest) const {
    // `distances` first holds a stack of the envelope's columns. Entry k serves no x below k, so
    // filling in the answers from the right overwrites only what is done with.
    int64_t top = -1, column = 0, start = 0;
    for (int64_t next = 0; next < width; ++next) {
      if (vertical[next * step] > kLongestSide) continue;
      while (top >= 0 && Squared(start, column) > Squared(start, next)) Pop(top, column, start);
      const int64_t first = top < 0 ? 0 : FirstWin(column, next);
      if (first >= width) continue;
      column = next, start = first;
      distances[++top * step] = next;
    }
    for (int64_t x = width; x-- > 0;) {
      distances[x * step] = top < 0 ? farthest : static_cast<W>(std::sqrt(Squared(x, column)));
      if (x == start) Pop(top, column, start);
    }
  }

  TFA_HOST_DEVICE double Squared(int64_t x, int64_t column) const {
    const double across = x - column, down = vertical[column * step];
    return across * across + down * down;
  }

  // The first x at which `right` is nearer than `left`, given that it is not so at 0.
  TFA_HOST_DEVICE int64_t FirstWin(int64_t left, int64_t right) const {
    return static_cast<int64_t>((Squared(0, right) - Squared(0, left)) / (2 * (right - left))) + 1;
  }

  TFA_HOST_DEVICE void Pop(int64_t& top, int64_t& column, int64_t& start) const {
    if (--top < 0) return;
    column = distances[top * step];
    start = top == 0 ? 0 : FirstWin(distances[(top - 1) * step], column);
  }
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
