// From a point's place to its taps, and from those to a sum. V is a scalar or a vector.
//
// An op gives the engine a rule, which is a struct with two static functions:
//   template <typename T> constexpr bool Serves(int axes, int taps);
//   template <int kTaps, typename V> Place<V> Locate(const Sampling& s, int axis, V coordinate);
#pragma once

#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/sampling/coordinates.h"
#include "custom_ops/runtime/sampling/geometry.h"

#if defined(__CUDA_ARCH__)
#define TFA_KEEP_LOOP _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define TFA_KEEP_LOOP
#else
#define TFA_KEEP_LOOP _Pragma("GCC unroll 1")
#endif

namespace tfa {

// Where a point lies along one axis.
template <typename V>
struct Place {
  V first;  // The whole coordinate of its first tap: above -taps and below the side, or kNowhere.
  V fraction;  // From 0 to 1, between the two middle taps. NaN makes the result NaN.
  V scale;     // The derivative of the fraction by the caller's coordinate.
};

// A point that is nowhere along any axis is outside: it takes the fill, and has no gradient.
constexpr int kNowhere = -8;

// How many taps lie before the pixel that a point rounds down to.
template <int kTaps>
constexpr int kLead = kTaps == 4;

// The pixel that stands at a tap's whole coordinate, or -1 for the fill.
TFA_HOST_DEVICE int32_t PixelNear(const Sampling& s, int axis, int32_t i) {
  const int32_t size = s.Side(axis), last = size - 1, gap = !s.align_corners;
  if (s.border == Border::kConstant) return i <= last && i >= 0 ? i : -1;
  if (s.border == Border::kReflect) i = i < 0 ? -gap - i : i > last ? 2 * last + gap - i : i;
  if (s.border == Border::kWrap) i = i < 0 ? i + size : i > last ? i - size : i;
  return Clamp(i, 0, last);
}

// The taps of a point, which are numbered with x running fastest.
template <int kAxes, int kTaps>
struct Taps {
  static constexpr int kBits = kTaps / 2, kCount = 1 << kBits * kAxes;

  TFA_HOST_DEVICE static int Along(int axis, int tap) { return tap >> kBits * axis & (kTaps - 1); }

  // From the first tap's pixel to another's, where all lie within the image.
  TFA_HOST_DEVICE static int64_t Offset(const Sampling& s, int tap) {
    const int64_t plane = kAxes == 3 ? Along(2, tap) * s.Stride(2) : 0;
    return Along(0, tap) + Along(1, tap) * s.width + plane;
  }

  // So low that a sum of offsets which includes it is negative.
  static constexpr int64_t kMissing = INT64_MIN / 4;
  int64_t offset[kAxes][kTaps];

  // For any point that is not outside.
  TFA_HOST_DEVICE Taps(const Sampling& s, const int32_t* first) {
    TFA_UNROLL
    for (int a = 0; a < kAxes; ++a) {
      TFA_UNROLL
      for (int k = 0; k < kTaps; ++k) {
        const int32_t pixel = PixelNear(s, a, first[a] + k);
        offset[a][k] = pixel < 0 ? kMissing : pixel * s.Stride(a) * s.channels;
      }
    }
  }

  // Where a tap's pixel begins in its image. Negative for the fill.
  TFA_HOST_DEVICE int64_t operator[](int tap) const {
    const int64_t plane = kAxes == 3 ? offset[kAxes - 1][Along(2, tap)] : 0;
    return offset[0][Along(0, tap)] + offset[1][Along(1, tap)] + plane;
  }
};

// Keys's cubic convolution, with the constant of PyTorch and OpenCV. `t` is the distance to the
// nearer tap, and the farther one lies a pixel behind that.
template <typename V>
struct CubicSide {
  static constexpr Lane<V> kA = -0.75;
  V t;

  TFA_HOST_DEVICE V Near() const { return ((kA + 2) * t - (kA + 3)) * t * t + 1; }
  TFA_HOST_DEVICE V Far() const { return kA * t * (1 - t) * (1 - t); }
  TFA_HOST_DEVICE V NearSlope() const { return (3 * (kA + 2) * t - 2 * (kA + 3)) * t; }
  TFA_HOST_DEVICE V FarSlope() const { return kA * (1 - t) * (1 - 3 * t); }
};

// The weights of a point's taps. `read(tap)` gives a tap's value.
template <int kAxes, int kTaps, typename V>
struct Stencil {
  using Numbers = Taps<kAxes, kTaps>;

  V weight[kAxes][kTaps];
  V slope[kAxes][kTaps];  // The derivatives of cubic weights.

  TFA_HOST_DEVICE void Set(int axis, V fraction) {
    V *w = weight[axis], *d = slope[axis];
    if constexpr (kTaps == 1) {
      w[0] = 1 + (fraction - fraction);
    } else if constexpr (kTaps == 2) {
      w[0] = 1 - fraction, w[1] = fraction;
    } else {
      const CubicSide<V> before{fraction}, after{1 - fraction};
      w[0] = before.Far(), d[0] = before.FarSlope();
      w[1] = before.Near(), d[1] = before.NearSlope();
      w[2] = after.Near(), d[2] = -after.NearSlope();
      w[3] = after.Far(), d[3] = -after.FarSlope();
    }
  }

  // Such a tap reads zero in place of the fill: a fill of NaN must not reach a point that lies
  // exactly on a pixel.
  TFA_HOST_DEVICE bool IsWeightless(int tap) const {
    bool any = false;
    TFA_UNROLL
    for (int a = 0; a < kAxes; ++a) any |= weight[a][Numbers::Along(a, tap)] == 0;
    return any;
  }

  // The weighted sum over all axes but kSkipped, along which it stays at tap 0.
  template <int kSkipped = -1, int kAxis = kAxes - 1, typename Read>
  TFA_HOST_DEVICE auto Sum(const Read& read, int tap = 0) const {
    if constexpr (kAxis < 0) {
      return read(tap);
    } else if constexpr (kAxis == kSkipped) {
      return Sum<kSkipped, kAxis - 1>(read, tap);
    } else {
      const V* w = weight[kAxis];
      constexpr int kStep = 1 << Numbers::kBits * kAxis;
      auto sum = decltype(w[0] * read(0)){};
      if constexpr (kTaps == 4 && kAxis == 2) {
        // Unrolled, 64 taps would be more code than they are worth.
        TFA_KEEP_LOOP
        for (int k = 0; k < 4; ++k) sum += w[k] * Sum<kSkipped, 1>(read, tap + k * kStep);
      } else {
        sum = w[0] * Sum<kSkipped, kAxis - 1>(read, tap);
        if constexpr (kTaps > 1) sum += w[1] * Sum<kSkipped, kAxis - 1>(read, tap + kStep);
        if constexpr (kTaps > 2) sum += w[2] * Sum<kSkipped, kAxis - 1>(read, tap + 2 * kStep);
        if constexpr (kTaps > 2) sum += w[3] * Sum<kSkipped, kAxis - 1>(read, tap + 3 * kStep);
      }
      return sum;
    }
  }

  // Calls `visit(axis, derivative of the sum by that axis's fraction)` for each axis. Differences
  // come first, so that a bright image costs its slopes no digits.
  template <int kAxis = 0, typename Read, typename Visit>
  TFA_HOST_DEVICE void ForEachSlope(const Read& read, const Visit& visit) const {
    constexpr int kStep = 1 << Numbers::kBits * kAxis;
    const V* d = slope[kAxis];
    visit(kAxis, Sum<kAxis>([&](int tap) {
            const auto second = read(tap + kStep);
            if constexpr (kTaps == 2) {
              return second - read(tap);
            } else {
              // The four slopes add up to zero.
              return d[0] * (read(tap) - second) + d[2] * (read(tap + 2 * kStep) - second) +
                     d[3] * (read(tap + 3 * kStep) - second);
            }
          }));
    if constexpr (kAxis + 1 < kAxes) ForEachSlope<kAxis + 1>(read, visit);
  }
};

// The gradient of a caller's coordinate, given that of the fraction.
template <typename V>
TFA_HOST_DEVICE V ByCoordinate(const Sampling& s, V scale, V by_fraction) {
  return scale == 0 ? V{} : (s.layout == Layout::kFlow ? -scale : scale) * by_fraction;
}

}  // namespace tfa
