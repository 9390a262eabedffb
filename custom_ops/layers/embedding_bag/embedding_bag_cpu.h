// The CPU loops. Forward checks each index as it uses it; for the gradients they must have passed
// CheckIds.
#pragma once

#include "custom_ops/layers/embedding_bag/embedding_bag_geometry.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

// Counts the look-ups in a table. True once: when they have become enough to pay for moving it.
bool IsDueForHugePages(const void* table, int64_t bytes, int64_t look_ups);

// Asks for huge pages for a table when that is due. No other call enters the system.
void NoteLookUps(const void* table, int64_t bytes, int64_t look_ups);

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
