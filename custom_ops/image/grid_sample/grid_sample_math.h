// From a coordinate to the pixels and weights along one axis, and from those to a sum.
#pragma once

#include "custom_ops/image/grid_sample/grid_sample_geometry.h"
#include "custom_ops/image/resampler/resampler_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"

namespace tfa {

// How many taps lie before the pixel that a point rounds down to.
template <int kTaps>
constexpr int kLead = kTaps == 4;

// V is a scalar or a vector. A pixel is -1 where the fill takes its place. A slope is the
// derivative of a weight by the caller's coordinate.
template <int kTaps, typename V>
struct AxisTaps {
  V pixel[kTaps], weight[kTaps], slope[kTaps];
  V anchor;  // A pixel such that all taps with weight lie from anchor - kLead on, among kTaps.
};

// A coordinate in pixels, and its derivative by the caller's.
template <typename V>
struct Place {
  V x, scale;
};

// Moves a coordinate to a place with the same value, at most three pixels from the image.
template <int kTaps, typename V>
TFA_HOST_DEVICE Place<V> PlaceNearImage(const GridSampling& s, V x, Lane<V> size) {
  using P = Lane<V>;
  const P last = size - 1, margin = s.align_corners ? 0 : 0.5, span = last + 2 * margin;
  V scale = Splat<V>(1);
  if (s.layout != Layout::kProjective) {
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
    scale = (x + margin < 0) != (along > span) ? -scale : scale;
    x = (along > span ? 2 * span - along : along) - margin;
  } else if (s.border == Border::kWrap) {
    x -= RoundedProduct(size, RoundDown(x / size));
  }
  const P reach = s.border == Border::kConstant ? 3 : kLead<kTaps>;
  return {Clamp(x, -reach, last + reach), (x <= -reach) | (x >= last + reach) ? V{} : scale};
}

// The pixel that stands at a whole coordinate near the image.
template <typename V>
TFA_HOST_DEVICE V PixelNearImage(const GridSampling& s, V i, Lane<V> size) {
  const Lane<V> last = size - 1, gap = s.align_corners ? 0 : 1;
  if (s.border == Border::kConstant) return (i >= 0) & (i <= last) ? i : Splat<V>(-1);
  if (s.border == Border::kReflect) i = i < 0 ? -gap - i : i > last ? 2 * last + gap - i : i;
  if (s.border == Border::kWrap) i = i < 0 ? i + size : i > last ? i - size : i;
  return Clamp(i, 0, last);
}

// Keys's cubic convolution, with the constant of PyTorch and OpenCV. `t` is the distance to the
// nearer tap, and the farther one lies a pixel behind that.
template <typename V>
struct CubicSide {
  static constexpr Lane<V> kA = -0.75;
  V t;

  TFA_HOST_DEVICE V near() const { return ((kA + 2) * t - (kA + 3)) * t * t + 1; }
  TFA_HOST_DEVICE V far() const { return kA * t * (1 - t) * (1 - t); }
  TFA_HOST_DEVICE V near_slope() const { return (3 * (kA + 2) * t - 2 * (kA + 3)) * t; }
  TFA_HOST_DEVICE V far_slope() const { return kA * (1 - t) * (1 - 3 * t); }
};

// A NaN coordinate gets NaN weights. A transform's horizon gets no pixels, in any fill mode.
template <int kTaps, typename V>
TFA_HOST_DEVICE AxisTaps<kTaps, V> LocateOnAxis(const GridSampling& s, int axis, V coordinate) {
  using P = Lane<V>;
  constexpr P kHalf = 0.5, kLargest = std::numeric_limits<P>::max();
  const P size = int32_t(s.Side(axis));
  const auto [x, scale] = PlaceNearImage<kTaps>(s, coordinate, size);
  V whole = RoundDown(x == x ? x : V{});
  const V t = x - whole;
  AxisTaps<kTaps, V> taps = {};
  if constexpr (kTaps == 1) {
    const auto is_odd = whole != 2 * RoundDown(whole * kHalf);
    whole = (t > kHalf) | ((t == kHalf) & is_odd) ? whole + 1 : whole;
    taps.weight[0] = 1 + (t - t);
  } else if constexpr (kTaps == 2) {
    taps.weight[0] = 1 - t, taps.slope[0] = -scale;
    taps.weight[1] = t, taps.slope[1] = scale;
  } else {
    const CubicSide<V> before{t}, after{1 - t};
    taps.weight[0] = before.far(), taps.slope[0] = scale * before.far_slope();
    taps.weight[1] = before.near(), taps.slope[1] = scale * before.near_slope();
    taps.weight[2] = after.near(), taps.slope[2] = -scale * after.near_slope();
    taps.weight[3] = after.far(), taps.slope[3] = -scale * after.far_slope();
  }
  TFA_UNROLL
  for (int k = 0; k < kTaps; ++k) {
    taps.pixel[k] = PixelNearImage(s, whole + P(k - kLead<kTaps>), size);
    if (kTaps == 4 && s.layout == Layout::kProjective)
      taps.pixel[k] = Abs(coordinate) <= kLargest ? taps.pixel[k] : Splat<V>(-1);
  }
  taps.anchor = Clamp(whole, 0, size - 1);
  return taps;
}

// The last pixel that a point reads along an axis, or -1 if it reads none.
template <int kTaps, typename V>
TFA_HOST_DEVICE V LastPixel(const AxisTaps<kTaps, V>& taps) {
  V last = taps.pixel[0];
  TFA_UNROLL
  for (int k = 1; k < kTaps; ++k) last = Max(last, taps.pixel[k]);
  return last;
}

// The taps of one point along all axes.
template <int kAxes, int kTaps, typename P>
struct Stencil {
  // So low that a sum of offsets which includes it is negative.
  static constexpr int64_t kMissing = INT64_MIN / 4;

  int64_t offset[kAxes][kTaps];
  P weight[kAxes][kTaps], slope[kAxes][kTaps];

  // The weighted sum of `read(offset, is_weightless)`, or its derivative along the axis kSloped.
  template <int kSloped = -1, int kAxis = kAxes - 1, typename Read>
  TFA_HOST_DEVICE auto Sum(const Read& read, int64_t at = 0, bool is_weightless = false) const {
    if constexpr (kAxis < 0) {
      return read(at, is_weightless);
    } else {
      const P* factor = kAxis == kSloped ? slope[kAxis] : weight[kAxis];
      const auto term = [&](int k) {
        return factor[k] * Sum<kSloped, kAxis - 1>(read, at + offset[kAxis][k],
                                                   is_weightless | (factor[k] == 0));
      };
      if constexpr (kTaps == 4) return (term(0) + term(1)) + (term(2) + term(3));
      if constexpr (kTaps == 2) return term(0) + term(1);
      if constexpr (kTaps == 1) return term(0);
    }
  }

  // Adds `upstream` times the derivative of the sum along each axis.
  template <typename V, typename Read>
  TFA_HOST_DEVICE void AddSlopes(V upstream, const Read& read, V* sums) const {
    sums[0] += upstream * Sum<0>(read);
    sums[1] += upstream * Sum<1>(read);
    if constexpr (kAxes == 3) sums[2] += upstream * Sum<2>(read);
  }
};

}  // namespace tfa
