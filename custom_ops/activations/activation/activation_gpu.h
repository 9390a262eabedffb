// The GPU's steps.
#pragma once

#include "custom_ops/activations/activation/activation_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"

namespace tfa {

#ifndef TFA_PACKS
#define TFA_PACKS 2
#endif
// A step loads this many packs before it waits for any. Those of a warp's steps lie side by side.
constexpr int kPacks = TFA_PACKS, kWarp = 32;

// Without `kBackward`, `dy` is unused. `result` may be either input.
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
    constexpr int64_t kGap = kWarp * P::kSize;
    const uint64_t lane = uint64_t(step) % kWarp;
    const int64_t first = ((step - lane) * kPacks + lane) * P::kSize;
    const bool whole = first + (kPacks - 1) * kGap + P::kSize <= count;
    if (whole && P::StartsAt(x) && P::StartsAt(dy) && P::StartsAt(result)) {
      P packs[kPacks], gradients[kPacks] = {};
      TFA_UNROLL
      for (int p = 0; p < kPacks; ++p) {
        packs[p] = P::Load(x + first + p * kGap);
        if (kBackward) gradients[p] = P::Load(dy + first + p * kGap);
      }
      TFA_UNROLL
      for (int p = 0; p < kPacks; ++p) {
        TFA_UNROLL
        for (int k = 0; k < P::kSize; ++k)
          packs[p].values[k] = Of(gradients[p].values[k], packs[p].values[k]);
        packs[p].Store(result + first + p * kGap);
      }
      return;
    }
    for (int k = 0; k < kPacks * P::kSize; ++k) {
      const int64_t i = first + k / P::kSize * kGap + k % P::kSize;
      if (i < count) result[i] = Of(kBackward ? dy[i] : T{}, x[i]);
    }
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
      launcher.ForEach(CeilDiv(count, kWarp * kPacks * Pack<T>::kSize) * kWarp,
                       ActivationStep<kBackward, decltype(f), T>{f, count, dy, x, to});
    };
    std::visit(launch, activation);
  }
};

}  // namespace tfa
