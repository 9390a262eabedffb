// A number as the sum of two T, with twice the digits of one. Most GPUs take 32 or 64 times as long
// for a double as for a float, and this takes about 14 floats' time.
#pragma once

#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

template <typename T>
struct alignas(2 * sizeof(T)) Twofold {
  T high, low;  // `high` is the nearest T, and `low` is zero unless that is finite.

  // Exact, by Knuth's two-sum.
  TFA_HOST_DEVICE static Twofold Sum(T a, T b) {
    const T sum = a + b, from_b = sum - a, lost = (a - (sum - from_b)) + (b - from_b);
    return {sum, std::isfinite(lost) ? lost : 0};
  }

  TFA_HOST_DEVICE Twofold operator+(Twofold other) const {
    const Twofold highs = Sum(high, other.high);
    return Sum(highs.high, highs.low + (low + other.low));
  }

  TFA_HOST_DEVICE Twofold operator+(T other) const { return *this + Twofold{other, 0}; }

  TFA_HOST_DEVICE Twofold operator-(Twofold other) const {
    return *this + Twofold{-other.high, -other.low};
  }

  TFA_HOST_DEVICE bool operator>(Twofold other) const {
    return high > other.high || (high == other.high && low > other.low);
  }

  TFA_HOST_DEVICE double AsDouble() const { return double{high} + low; }
};

}  // namespace tfa
