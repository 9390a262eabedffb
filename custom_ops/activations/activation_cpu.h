// The CPU loops. An output may be the same buffer as an input.
#pragma once

#include "custom_ops/activations/activation_math.h"
#include "custom_ops/runtime/isa.h"
#include "custom_ops/runtime/threads.h"

namespace tfa {

template <Isa kIsa, typename Activation, typename T>
struct ActivationLoops {
  static void Forward(const Threads& threads, Activation activation, int64_t count, const T* x,
                      T* y);
  static void Backward(const Threads& threads, Activation activation, int64_t count, const T* dy,
                       const T* x, T* dx);
};

}  // namespace tfa
