// The CPU loops. An output may be the same buffer as an input.
#pragma once

#include "custom_ops/activations/activation/activation_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct ActivationCpu {
  Threads threads;

  void Forward(const Activation& activation, int64_t count, const T* x, T* y) const;
  void Backward(const Activation& activation, int64_t count, const T* dy, const T* x, T* dx) const;
};

}  // namespace tfa
