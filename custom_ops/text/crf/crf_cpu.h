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

  // The probability of each tag at each step. It is zero in the padding, and where no path is left.
  void Marginals(const CrfBatch<T>& batch, T* marginals) const;

  // Of equal paths the one whose later tags are lower wins. Padding gets tag 0. So does a whole
  // sequence that meets NaN or plus infinity, whose score is NaN.
  void Decode(const CrfBatch<T>& batch, int32_t* paths, T* best_scores) const;

  // The same for the `k` best, into [size, k, steps] and [size, k]. Once the paths that are not
  // forbidden run out, the tags are 0 and the scores minus infinity. It has no GPU twin.
  void DecodeTopK(const CrfBatch<T>& batch, int64_t k, int32_t* paths, T* scores) const;
};

}  // namespace tfa
