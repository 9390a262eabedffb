// The rule for coordinates in pixels, and the matrices of motions.
#pragma once

#include "custom_ops/image/resampler/resampler_geometry.h"
#include "custom_ops/runtime/sampling/stencil.h"

namespace tfa {

// See runtime/sampling/stencil.h. Nearest ties go up, as in 0.23.
struct PixelRule {
  template <typename T>
  static constexpr bool Serves(int axes, int taps) {
    return axes == 2 && taps <= 2;
  }

  template <int kTaps, typename V>
  TFA_HOST_DEVICE static Place<V> Locate(const Sampling& s, int axis, V coordinate) {
    using P = Lane<V>;
    constexpr P kReach = kTaps == 1 ? 0.5 : 1;
    const P size = int32_t(s.Side(axis)), last = size - 1;
    const V nowhere = Splat<V>(kNowhere), one = Splat<V>(1);
    if (s.border == Border::kConstant) {
      const V x = coordinate, first = FirstPixel<kTaps>(s, x, size);
      const V placed = x > -kReach ? (x < last + kReach ? first : nowhere) : nowhere;
      return {placed, kTaps == 1 ? V{} : x - first, one};
    }
    const V x = Fold<kTaps>(s, coordinate, size), first = FirstPixel<kTaps>(s, x, size);
    const V scale = (coordinate < 0) | (coordinate > last) ? V{} : Splat<V>(last > 0);
    if (s.layout != Layout::kProjective) return {first, x - first, scale};
    return {IsOnPlane(coordinate) ? first : nowhere, kTaps == 1 ? V{} : x - first, one};
  }

  // Moves a coordinate to the place in [0, size - 1], or on the seam after that, which has the same
  // value. NaN stays.
  template <int kTaps, typename V>
  TFA_HOST_DEVICE static V Fold(const Sampling& s, V x, Lane<V> size) {
    constexpr Lane<V> kHalf = 0.5;
    if (s.border == Border::kReflect) {
      x -= RoundedProduct(2 * size, RoundDown((x + kHalf) / (2 * size)));
      x = x > size - kHalf ? 2 * size - 1 - x : x;
    } else if (s.border == Border::kWrap && kTaps == 2) {
      return Clamp(x - RoundedProduct(size, RoundDown(x / size)), 0, size);
    } else if (s.border != Border::kEdge) {
      if (kTaps == 1) x = RoundDown(x + kHalf);
      const V pixel = x < 0 ? RoundDown(x) : -RoundDown(-x);
      x -= RoundedProduct(size, RoundDown((pixel + kHalf) / size));
    }
    return Clamp(x, 0, size - 1);
  }

  // For x in (-1, size] or NaN.
  template <int kTaps, typename V>
  TFA_HOST_DEVICE static V FirstPixel(const Sampling& s, V x, Lane<V> size) {
    if (s.border != Border::kConstant) x = x > 0 ? x : V{};
    if (kTaps == 1) return Min(RoundDown(x + Lane<V>{0.5}), size - 1);
    if (s.border == Border::kConstant) return RoundDown(x);
    // Without a seam the last pixel belongs to the cell before it, which gives it a slope.
    return Min(RoundDown(x), s.border == Border::kWrap || size == 1 ? size - 1 : size - 2);
  }
};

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
