// The CPU loops. None of them reads the padding of a series.
#pragma once

#include "custom_ops/losses/soft_dtw/soft_dtw_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct SoftDtwCpu {
  Threads threads;

  void Forward(const DtwInputs<T>& inputs, double* borders) const;
  void Backward(const DtwInputs<T>& inputs, const DtwGradients<Wide<T>>& gradients) const;
};

}  // namespace tfa
