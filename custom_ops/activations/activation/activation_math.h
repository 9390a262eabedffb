// Each activation's value, and its backward pass from the gradient `dy` of the value. V is a float,
// a double or a vector of them. Inputs are clamped wherever infinity times zero would make a NaN.
#pragma once

#include <variant>

#include "custom_ops/runtime/core/vector_math.h"

namespace tfa {

// The bounds are already rounded to the tensor's dtype. NaN counts as outside them.
struct Bounds {
  double lower, upper;

  template <typename V>
  TFA_HOST_DEVICE V ZeroInside(V x, V outside) const {
    return Clamped(x) == x ? V{} : outside;
  }

  template <typename V>
  TFA_HOST_DEVICE V Clamped(V x) const {
    return Clamp(x, static_cast<Lane<V>>(lower), static_cast<Lane<V>>(upper));
  }

  template <typename V>
  TFA_HOST_DEVICE V Backward(V dy, V x) const {
    return ZeroInside(x, dy);
  }
};

struct Hardshrink : Bounds {
  template <typename V>
  TFA_HOST_DEVICE V Forward(V x) const {
    return ZeroInside(x, x);
  }
};

struct Softshrink : Bounds {
  template <typename V>
  TFA_HOST_DEVICE V Forward(V x) const {
    return ZeroInside(x, x - Clamped(x));
  }
};

// tanh(a) for a >= 0. Through expm1 it keeps its relative accuracy near zero.
template <typename V>
TFA_HOST_DEVICE V TanhOfMagnitude(V a) {
  const V m = Expm1(-2 * a);
  return Abs(m) / (2 + m);
}

struct Tanhshrink {
  template <typename V>
  TFA_HOST_DEVICE V Forward(V x) const {
    const V t = TanhOfMagnitude(Abs(x));
    return x - (x < 0 ? -t : t);
  }

  template <typename V>
  TFA_HOST_DEVICE V Backward(V dy, V x) const {
    const V t = TanhOfMagnitude(Abs(x));
    return dy * (t * t);
  }
};

struct Lisht {
  template <typename V>
  TFA_HOST_DEVICE V Forward(V x) const {
    return Abs(x) * TanhOfMagnitude(Abs(x));
  }

  // With e = exp(-2a): tanh a = (1 - e) / (1 + e), and its slope is 4e / (1 + e)^2.
  template <typename V>
  TFA_HOST_DEVICE V Backward(V dy, V x) const {
    const V a = Min(Abs(x), Lane<V>{400});
    const V e = Exp(-2 * a), r = 1 / (1 + e);
    const V slope = (4 * a * e * r - Expm1(-2 * a)) * r;
    return dy * (x < 0 ? -slope : slope);
  }
};

// With e = exp(x) and n = e (e + 2), tanh(softplus(x)) is n / (n + 2), which is 1 by x = 30.
struct Mish {
  template <typename V>
  TFA_HOST_DEVICE V Forward(V x) const {
    x = Max(x, Lane<V>{-800});
    const V e = Exp(Min(x, Lane<V>{30})), n = e * (e + 2);
    return x * (n / (n + 2));
  }

  template <typename V>
  TFA_HOST_DEVICE V Backward(V dy, V x) const {
    x = Clamp(x, -800, 30);
    const V e = Exp(x), n = e * (e + 2), r = 1 / (n + 2);
    return dy * ((n + 4 * x * (e * (e + 1) * r)) * r);
  }
};

// Beyond this both of GELU's gates are exactly 0 or 1.
constexpr int kGeluSaturated = 40;

// x * sigmoid(z), where z = 2 sqrt(2 / pi) (x + 0.044715 x^3).
struct GeluTanh {
  static constexpr double kLinear = 1.5957691216057308, kCubic = 0.044715 * kLinear;

  template <typename V>
  TFA_HOST_DEVICE static V ExpOfMinusAbsZ(V x) {
    return Exp(Abs(x) * Polynomial(x * x, Lane<V>(-kLinear), Lane<V>(-kCubic)));
  }

  template <typename V>
  TFA_HOST_DEVICE V Forward(V x) const {
    x = Max(x, Lane<V>{-kGeluSaturated});
    const V e = ExpOfMinusAbsZ(x);
    return (x < 0 ? x * e : x) / (1 + e);
  }

  template <typename V>
  TFA_HOST_DEVICE V Backward(V dy, V x) const {
    x = Clamp(x, -kGeluSaturated, kGeluSaturated);
    const V e = ExpOfMinusAbsZ(x), r = 1 / (1 + e);
    const V z_slope = Polynomial(x * x, Lane<V>(kLinear), Lane<V>(3 * kCubic));
    return dy * (((x < 0 ? e : Splat<V>(1)) + x * z_slope * e * r) * r);
  }
};

struct GeluExact {
  template <typename V>
  TFA_HOST_DEVICE static V Bell(V x) {
    return Exp(Lane<V>(-0.5) * x * x);
  }

  template <typename V>
  TFA_HOST_DEVICE static V NormalCdf(V x) {
    if constexpr (std::is_same_v<Lane<V>, float>) {
      // A minimax fit to the tail's ratio to the bell on |x| <= 14, with a relative error
      // of 1.5e-7.
      const V t = Reciprocal(1 + 0.3f * Abs(x));
      const V tail = Bell(x) * t *
                     Polynomial(t, 0.119629299f, 0.120753957f, 0.0999134882f, 0.12856164f,
                                -0.0536836716f, 0.206353537f, -0.157203101f, 0.0356747786f);
      return x < 0 ? tail : 1 - tail;
    } else {
      return EachLane(
          x, [](Lane<V> lane) { return std::erfc(lane * Lane<V>(-0.7071067811865476)) / 2; });
    }
  }

  template <typename V>
  TFA_HOST_DEVICE V Forward(V x) const {
    x = Max(x, Lane<V>{-kGeluSaturated});
    return x * NormalCdf(x);
  }

  template <typename V>
  TFA_HOST_DEVICE V Backward(V dy, V x) const {
    x = Clamp(x, -kGeluSaturated, kGeluSaturated);
    return dy * (NormalCdf(x) + x * Bell(x) * Lane<V>(0.3989422804014327));
  }
};

using Activation =
    std::variant<Hardshrink, Softshrink, Tanhshrink, Lisht, Mish, GeluTanh, GeluExact>;

}  // namespace tfa
