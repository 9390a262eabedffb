// The GPU's steps, one element each.
#pragma once

#include "custom_ops/activations/activation_math.h"
#include "custom_ops/runtime/numeric_types.h"

namespace tfa {

template <typename Activation, typename T>
struct ForwardStep {
  Activation activation;
  const T* x;
  T* y;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    y[i] = Narrow<T>(activation.Forward(Widen(x[i])));
  }
};

template <typename Activation, typename T>
struct BackwardStep {
  Activation activation;
  const T *dy, *x;
  T* dx;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    dx[i] = Narrow<T>(activation.Backward(Widen(dy[i]), Widen(x[i])));
  }
};

}  // namespace tfa
