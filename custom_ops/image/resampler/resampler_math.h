// From coordinates to pixels and weights. V is a scalar, on the host or a GPU, or a vector.
#pragma once

#include "custom_ops/image/resampler/resampler_geometry.h"
#include "custom_ops/runtime/core/numeric_types.h"
#include "custom_ops/runtime/core/vector_math.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace tfa {

template <typename V>
struct Point {
  V x, y;
};

// The 2x2 pixels around a point: the first one's whole coordinates, and the point's offset from it.
// Its four taps are numbered in row-major order. Nearest interpolation uses tap 0 alone.
template <typename V>
struct Cell {
  V column, row, dx, dy;
};

// The row and column of a point that touches no pixel.
constexpr int kOutside = -2;

template <typename V>
TFA_HOST_DEVICE V RoundDown(V x) {
  if constexpr (std::is_arithmetic_v<V>) {
    return std::floor(x);
#ifdef __AVX512F__
  } else if constexpr (kIsFloatVector<V> && sizeof(V) == 64) {
    return _mm512_maskz_roundscale_ps(0xffff, x, _MM_FROUND_FLOOR);
#elif defined(__AVX2__)
  } else if constexpr (kIsFloatVector<V> && sizeof(V) == 32) {
    return _mm256_floor_ps(x);
#endif
  } else {
    // From this size on every number is whole, so adding it rounds.
    constexpr Lane<V> kWhole = 1 / std::numeric_limits<Lane<V>>::epsilon();
    const V shift = x < 0 ? Splat<V>(-kWhole) : Splat<V>(kWhole);
    const V nearest = Abs(x) < kWhole ? (x + shift) - shift : x;
    return nearest > x ? nearest - 1 : nearest;
  }
}

// A product that cannot be fused into the next sum, so that a point halfway between two pixels
// falls the same way on every processor.
template <typename V>
TFA_HOST_DEVICE V RoundedProduct(Lane<V> a, V b) {
  return a * b + Lane<V>{0};
}

template <typename P>
TFA_HOST_DEVICE Point<P> Project(const P* t, P x, P y) {
  const P k = RoundedProduct(t[6], x) + RoundedProduct(t[7], y) + 1;
  return {(RoundedProduct(t[0], x) + RoundedProduct(t[1], y) + t[2]) / k,
          (RoundedProduct(t[3], x) + RoundedProduct(t[4], y) + t[5]) / k};
}

// Calls `visit(begin, end, shift, row)` for each stretch of `count` points, from an image's point
// `first` on, that lies in one row of the grid. Point i of the stretch is in column i + shift.
template <typename Visit>
TFA_INLINE void ForEachGridRow(const Sampling& s, int64_t first, int count, Visit visit) {
  int row = first / s.columns, column = first % s.columns;
  for (int begin = 0, end; begin < count; begin = end, column = 0, ++row) {
    end = std::min<int64_t>(count, begin + s.columns - column);
    visit(begin, end, column - begin, row);
  }
}

// Projects such a run of points.
template <typename P>
TFA_INLINE void ProjectRun(const Sampling& s, const P* transform, int64_t first, int count,
                           P* __restrict x, P* __restrict y) {
  P t[8];
  std::copy_n(transform, 8, t);
  ForEachGridRow(s, first, count, [&](int begin, int end, int shift, P row) {
    for (int i = begin; i < end; ++i) {
      const Point<P> point = Project<P>(t, i + shift, row);
      x[i] = point.x;
      y[i] = point.y;
    }
  });
}

// Moves a coordinate to the place in [0, size - 1], or on the seam after that, which has the same
// value. NaN stays.
template <typename V>
TFA_HOST_DEVICE V Fold(const Sampling& s, V x, Lane<V> size) {
  constexpr Lane<V> kHalf = 0.5;
  if (s.border == Border::kReflect) {
    x -= RoundedProduct(2 * size, RoundDown((x + kHalf) / (2 * size)));
    x = x > size - kHalf ? 2 * size - 1 - x : x;
  } else if (s.has_seam()) {
    return Clamp(x - RoundedProduct(size, RoundDown(x / size)), 0, size);
  } else if (s.border != Border::kEdge) {
    if (s.nearest) x = RoundDown(x + kHalf);
    const V pixel = x < 0 ? RoundDown(x) : -RoundDown(-x);
    x -= RoundedProduct(size, RoundDown((pixel + kHalf) / size));
  }
  return Clamp(x, 0, size - 1);
}

// The first pixel of the cell along one axis, for x in (-1, size] or NaN.
template <typename V>
TFA_HOST_DEVICE V FirstPixel(const Sampling& s, V x, Lane<V> size) {
  if (s.nearest) return Min(RoundDown(x + Lane<V>{0.5}), size - 1);
  if (s.border == Border::kConstant) return RoundDown(x);
  if (s.has_seam()) return Min(RoundDown(x), size - 1);
  // The last pixel belongs to the cell before it, which gives it a slope.
  return Min(RoundDown(x > 0 ? x : V{}), size > 1 ? size - 2 : 0);
}

template <typename V>
TFA_HOST_DEVICE Cell<V> Locate(const Sampling& s, V x, V y) {
  using P = Lane<V>;
  const P width = int32_t(s.width), height = int32_t(s.height);
  auto inside = V{} == V{};
  if (s.border == Border::kConstant) {
    const P reach = s.nearest ? 0.5 : 1;
    inside = (x > -reach) & (x < width - 1 + reach) & (y > -reach) & (y < height - 1 + reach);
  } else {
    // A transform's horizon has no place in any copy of the image.
    constexpr P kLargest = std::numeric_limits<P>::max();
    if (s.layout == Layout::kProjective) inside = (Abs(x) <= kLargest) & (Abs(y) <= kLargest);
    x = Fold(s, x, width);
    y = Fold(s, y, height);
  }
  const V column = FirstPixel(s, x, width), row = FirstPixel(s, y, height);
  const V outside = Splat<V>(kOutside);
  return {inside ? column : outside, inside ? row : outside, inside ? x - column : V{},
          inside ? y - row : V{}};
}

template <typename W>
TFA_HOST_DEVICE W TapWeight(int tap, W dx, W dy) {
  return (tap & 1 ? dx : 1 - dx) * (tap & 2 ? dy : 1 - dy);
}

// The index in its image of a tap's pixel, or -1 if there is no such pixel.
TFA_HOST_DEVICE int64_t TapPixel(const Sampling& s, int tap, int64_t column, int64_t row) {
  uint64_t x = column + (tap & 1), y = row + (tap >> 1);
  if (s.has_seam()) {
    x = x == static_cast<uint64_t>(s.width) ? 0 : x;
    y = y == static_cast<uint64_t>(s.height) ? 0 : y;
  }
  return x < static_cast<uint64_t>(s.width) && y < static_cast<uint64_t>(s.height)
             ? static_cast<int64_t>(y * s.width + x)
             : -1;
}

// Adds `gradient` times the derivative of the blend of four taps to `sum`.
template <typename V>
TFA_HOST_DEVICE void AddSlope(V gradient, V a, V b, V c, V d, Lane<V> dx, Lane<V> dy,
                              Point<V>& sum) {
  sum.x += gradient * ((1 - dy) * (b - a) + dy * (d - c));
  sum.y += gradient * ((1 - dx) * (c - a) + dx * (d - b));
}

// Writes the gradient of one point's two coordinates, given the sum of its slopes.
template <typename P, typename Q>
TFA_HOST_DEVICE void StoreSlope(const Sampling& s, Point<P> point, bool outside, Point<P> slope,
                                Q* to) {
  if (s.border == Border::kEdge) {
    if (point.x < 0 || point.x > s.width - 1 || s.width == 1) slope.x = 0;
    if (point.y < 0 || point.y > s.height - 1 || s.height == 1) slope.y = 0;
  }
  if (outside) slope = {0, 0};
  if (s.layout == Layout::kFlow) slope = {-slope.x, -slope.y};
  to[s.layout == Layout::kXy ? 0 : 1] = Narrow<Q>(slope.x);
  to[s.layout == Layout::kXy ? 1 : 0] = Narrow<Q>(slope.y);
}

// The eight numbers of one transform, for images of the given sides.
template <typename P>
struct MatrixStep {
  Motion motion;
  int64_t height, width;
  const P* given;
  P* matrices;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const P* values = given + i * motion.length;
    P* t = matrices + 8 * i;
    for (int k = 0; k < 8; ++k) t[k] = k == 0 || k == 4;
    if (motion.kind == Motion::kRotation) {
      const P x = P(width - 1) / 2, y = P(height - 1) / 2;
      const P cos = std::cos(double{values[0]}), sin = std::sin(double{values[0]});
      t[0] = cos, t[1] = -sin, t[2] = x - (RoundedProduct(cos, x) - RoundedProduct(sin, y));
      t[3] = sin, t[4] = cos, t[5] = y - (RoundedProduct(sin, x) + RoundedProduct(cos, y));
    } else if (motion.kind == Motion::kShift) {
      t[2] = -values[0], t[5] = -values[1];
    } else {
      t[motion.kind == Motion::kShearX ? 1 : 3] = values[0];
    }
  }
};

}  // namespace tfa
