// The rule of a grid, whose coordinates run from -1 to 1 across the image, and of a bicubic
// transform, whose coordinates are in pixels.
#pragma once

#include "custom_ops/image/grid_sample/grid_sample_geometry.h"
#include "custom_ops/runtime/sampling/stencil.h"

namespace tfa {

// See runtime/sampling/stencil.h. Nearest ties go to the even pixel, as in PyTorch.
struct GridRule {
  // Integer pixels come from transforms alone.
  template <typename T>
  static constexpr bool Serves(int axes, int taps) {
    return !std::is_integral_v<T> || (axes == 2 && taps == 4);
  }

  template <int kTaps, typename V>
  TFA_HOST_DEVICE static Place<V> Locate(const Sampling& s, int axis, V coordinate) {
    using P = Lane<V>;
    constexpr P kHalf = 0.5;
    const P size = int32_t(s.Side(axis));
    V scale = Splat<V>(1);
    const V x = MoveNearImage<kTaps>(s, coordinate, size, scale);
    V first = RoundDown(x == x ? x : V{});
    const V fraction = x - first, nowhere = Splat<V>(kNowhere);
    if constexpr (kTaps == 1) {
      const auto is_odd = first != 2 * RoundDown(first * kHalf);
      first = (fraction > kHalf) | ((fraction == kHalf) & is_odd) ? first + 1 : first;
    }
    first -= P(kLead<kTaps>);
    if (s.border == Border::kConstant)
      first = first > P(-kTaps) ? (first < size ? first : nowhere) : nowhere;
    if (kTaps == 4 && s.layout == Layout::kProjective)
      first = IsOnPlane(coordinate) ? first : nowhere;
    return {first, fraction, scale};
  }

  // A place in pixels with the same value, at most three from the image. `scale` gets its
  // derivative.
  template <int kTaps, typename V>
  TFA_HOST_DEVICE static V MoveNearImage(const Sampling& s, V x, Lane<V> size, V& scale) {
    using P = Lane<V>;
    const P last = size - 1, margin = s.align_corners ? 0 : 0.5, span = last + 2 * margin;
    if (kTaps < 4 || s.layout != Layout::kProjective) {
      // From here on every number is a whole number of periods, which would overflow in pixels.
      constexpr P kPeriods = 4 / std::numeric_limits<P>::epsilon();
      if (s.border == Border::kReflect) x = Abs(x) >= kPeriods ? x * 0 : x;
      // Rounded as in PyTorch, which decides where a point between two pixels goes.
      x = RoundedProduct(span / 2, x + 1) - margin;
      scale = Splat<V>(span / 2);
    }
    if (s.border == Border::kReflect && span > 0) {
      V along = Abs(x + margin);
      along -= RoundedProduct(2 * span, RoundDown(along / (2 * span)));
      scale = x + margin < 0 ? -scale : scale;
      scale = along > span ? -scale : scale;
      x = (along > span ? 2 * span - along : along) - margin;
    } else if (kTaps == 4 && s.border == Border::kWrap) {
      x -= RoundedProduct(size, RoundDown(x / size));
    }
    const P reach = s.border == Border::kConstant ? 3 : kLead<kTaps>;
    scale = x <= -reach ? V{} : x >= last + reach ? V{} : scale;
    return Clamp(x, -reach, last + reach);
  }
};

}  // namespace tfa
