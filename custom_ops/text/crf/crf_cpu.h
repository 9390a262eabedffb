// The CPU loops, for float and double. None of them reads the padding of a sequence.
#pragma once

#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"
#include "custom_ops/text/crf/crf_geometry.h"

namespace tfa {

template <Isa kIsa, typename T>
struct CrfCpu {
  Threads threads;

  // With `paths`, [size, steps], the value of a sequence is the log-likelihood of its path. With
  // null it is the log of the sum of exp(score) over all paths.
  void Values(const CrfBatch<T>& batch, const int64_t* paths, T* values) const;
  void Gradients(const CrfBatch<T>& batch, const int64_t* paths, const T* d_values, T* d_scores,
                 T* d_transitions) const;

  // Of equal paths the one whose later tags are lower wins. Padding gets tag 0. So does a whole
  // sequence that meets NaN or plus infinity, whose score is NaN.
  void Decode(const CrfBatch<T>& batch, int32_t* paths, T* best_scores) const;
};

}  // namespace tfa
