// Correlates each channel with the outer product of two vectors of weights.
#pragma once

#include "custom_ops/image/separable_filter/window.h"
#include "custom_ops/runtime/isa.h"
#include "custom_ops/runtime/numeric_types.h"
#include "custom_ops/runtime/threads.h"

namespace tfa {

template <typename W>
struct SeparableFilter {
  Window window;
  const W *vertical, *horizontal;
};

template <Isa kIsa, typename T>
struct SeparableLoops {
  using Filter = SeparableFilter<Wide<T>>;

  static void Forward(const Threads& threads, const Filter& filter, Wide<T> constant, const T* x,
                      T* y);
  static void Backward(const Threads& threads, const Filter& filter, const T* dy, T* dx);
};

}  // namespace tfa
