// The CPU loops. The indices must have passed CheckIds.
#pragma once

#include "custom_ops/layers/embedding_bag/embedding_bag_geometry.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct EmbeddingBagCpu {
  Threads threads;

  void Forward(const BagGeometry& g, Ids ids, const T* table, const T* weights, T* sums) const;
  void WeightsGradient(const BagGeometry& g, Ids ids, const T* table, const T* gradients,
                       T* weights_gradient) const;
  void TableGradient(const BagGeometry& g, Ids ids, const T* weights, const T* gradients,
                     const AllocateRows<T>& allocate) const;
};

}  // namespace tfa
