// For tests: the textbook formulas in long double, and a check of any implementation against them.
#pragma once

#include "custom_ops/activations/activation/activation_math.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {

using Real = long double;

inline Real Reference(Hardshrink f, Real x) { return x < f.lower || x > f.upper ? x : 0; }
inline Real Reference(Softshrink f, Real x) {
  return x < f.lower ? x - f.lower : x > f.upper ? x - f.upper : 0;
}
inline Real Reference(Tanhshrink, Real x) { return x - std::tanh(x); }
inline Real Reference(Lisht, Real x) { return x * std::tanh(x); }
inline Real Reference(Mish, Real x) { return x * std::tanh(std::log1p(std::exp(x))); }
inline Real Reference(GeluExact, Real x) { return x * std::erfc(-x / std::sqrt(2.0L)) / 2; }
inline Real Reference(GeluTanh, Real x) {
  return x * (1 + std::tanh(std::sqrt(2 / std::acos(-1.0L)) * (x + 0.044715L * x * x * x))) / 2;
}

// Infinities are limits: far out, every activation is a straight line.
template <typename Formula>
double Value(Formula f, double x) {
  return std::isnan(x)
             ? x
             : static_cast<double>(Reference(f, std::isinf(x) ? std::copysign(1e400L, x) : x));
}

template <typename Formula>
double Slope(Formula f, double x) {
  if constexpr (std::is_base_of_v<Bounds, Formula>) return !(f.lower <= x && x <= f.upper);
  const Real at = std::clamp(x, -100.0, 100.0), step = 0x1p-21L;
  return (Reference(f, at + step) - Reference(f, at - step)) / (2 * step);
}

// Calls `visit(activation, Tag<T>{})` for every kernel.
template <typename Visit>
void ForEachKernel(Visit visit) {
  FloatTypes::ForEach([&](auto tag) {
    visit(Hardshrink{{-0.75, 0.5}}, tag);
    visit(Softshrink{{-0.75, 0.5}}, tag);
    visit(Tanhshrink{}, tag);
    visit(Lisht{}, tag);
    visit(Mish{}, tag);
    visit(GeluTanh{}, tag);
    visit(GeluExact{}, tag);
  });
}

template <typename T>
struct Case {
  std::vector<T> x, dy, y, dx;

  explicit Case(int64_t count)
      : x(Random<T>(count, -12, 12)), dy(Random<T>(count, -1, 1)), y(count), dx(count) {}

  static Case WithEdges() {
    Case c(20000);
    int i = 0;
    for (const double edge : {0.0, 1e-30, 1e-4, 0.5, 0.75, 20.0, 44.0, 87.0, 89.0, 800.0, 6e4, 1e19,
                              3e38, HUGE_VAL, std::nan("")}) {
      c.x[i++] = Narrow<T>(edge);
      c.x[i++] = Narrow<T>(-edge);
    }
    return c;
  }

  template <typename Formula>
  void Check(Formula f) const {
    // For doubles, the finite difference is what limits the slope's tolerance.
    const bool is_double = std::is_same_v<T, double>;
    const double tolerance = is_double ? 1e-14 : std::max(1e-6, kEpsilon<T>);
    for (size_t i = 0; i < x.size(); ++i) {
      const double at = Widen(x[i]);
      TFA_EXPECT(Near(Widen(y[i]), Value(f, at), tolerance), __PRETTY_FUNCTION__, " at ", at, ": ",
                 Widen(y[i]));
      TFA_EXPECT(Near(Widen(dx[i]), Widen(dy[i]) * Slope(f, at), is_double ? 1e-10 : tolerance),
                 __PRETTY_FUNCTION__, " at ", at, ": ", Widen(dx[i]));
    }
  }
};

}  // namespace tfa::testing
