// The CPU loops.
#pragma once

#include "custom_ops/image/separable_filter/separable_filter_geometry.h"
#include "custom_ops/runtime/core/numeric_types.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct SeparableFilterCpu {
  using Filter = SeparableFilter<Wide<T>>;

  Threads threads;

  void Forward(const Filter& filter, Wide<T> constant, const T* x, T* y) const;
  // For floats only.
  void Backward(const Filter& filter, const T* dy, T* dx) const;
};

}  // namespace tfa
