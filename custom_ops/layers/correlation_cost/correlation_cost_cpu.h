// The CPU loops.
#pragma once

#include "custom_ops/layers/correlation_cost/correlation_cost_geometry.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct CorrelationCostCpu {
  Threads threads;

  void Forward(const CorrelationGeometry& g, const T* a, const T* b, T* costs) const;

  // The gradient of the first input, or the second. `other` is the input that it is not.
  void Backward(const CorrelationGeometry& g, bool second, const T* other, const T* gradients,
                T* result) const;
};

}  // namespace tfa
