// The CPU loops. None of them reads the padding of the logits.
#pragma once

#include "custom_ops/losses/rnnt/rnnt_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct RnntCpu {
  using W = Wide<T>;

  Threads threads;

  void Forward(const RnntBatch& batch, const T* logits, W* losses, RnntNode<W>* nodes) const;

  // `d_logits` may be `logits`.
  void Backward(const RnntBatch& batch, const T* logits, const RnntNode<W>* nodes,
                const W* d_losses, T* d_logits) const;
};

}  // namespace tfa
