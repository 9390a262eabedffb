// The GPU's steps.
#pragma once

#include "custom_ops/activations/activation/activation_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"

namespace tfa {

// One pack of values. Without `kBackward`, `dy` is unused. `result` may be either input.
template <bool kBackward, typename Formula, typename T>
struct ActivationStep {
  Formula formula;
  int64_t count;
  const T *dy, *x;
  T* result;

  TFA_HOST_DEVICE T Of(T gradient, T value) const {
    if constexpr (kBackward) return Narrow<T>(formula.Backward(Widen(gradient), Widen(value)));
    return Narrow<T>(formula.Forward(Widen(value)));
  }

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    using P = Pack<T>;
    const int64_t first = step * P::kSize;
    if (first + P::kSize <= count && P::StartsAt(x) && P::StartsAt(dy) && P::StartsAt(result)) {
      P pack = P::Load(x + first);
      const P gradients = kBackward ? P::Load(dy + first) : P{};
      TFA_UNROLL
      for (int k = 0; k < P::kSize; ++k) pack.values[k] = Of(gradients.values[k], pack.values[k]);
      return pack.Store(result + first);
    }
    for (int64_t i = first; i < count && i < first + P::kSize; ++i)
      result[i] = Of(kBackward ? dy[i] : T{}, x[i]);
  }
};

template <typename Launcher, typename T>
struct ActivationGpu {
  Launcher launcher;

  void Forward(const Activation& activation, int64_t count, const T* x, T* y) const {
    Launch<false>(activation, count, nullptr, x, y);
  }

  void Backward(const Activation& activation, int64_t count, const T* dy, const T* x, T* dx) const {
    Launch<true>(activation, count, dy, x, dx);
  }

  template <bool kBackward>
  void Launch(const Activation& activation, int64_t count, const T* dy, const T* x, T* to) const {
    const auto launch = [&](auto f) {
      launcher.ForEach(CeilDiv(count, Pack<T>::kSize),
                       ActivationStep<kBackward, decltype(f), T>{f, count, dy, x, to});
    };
    std::visit(launch, activation);
  }
};

}  // namespace tfa
