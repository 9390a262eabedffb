// The CPU loops, for float and double. None of them reads the padding of a sequence.
#pragma once

#include "custom_ops/runtime/isa.h"
#include "custom_ops/runtime/threads.h"
#include "custom_ops/text/crf/crf_batch.h"

namespace tfa {

// With `paths`, [size, steps], the value of a sequence is the log-likelihood of its path. With
// null it is the log of the sum of exp(score) over all paths.
template <Isa kIsa, typename T>
struct ForwardBackward {
  static void Values(const Threads& threads, const CrfBatch<T>& batch, const int64_t* paths,
                     T* values);
  static void Gradients(const Threads& threads, const CrfBatch<T>& batch, const int64_t* paths,
                        const T* d_values, T* d_scores, T* d_transitions);
};

// Of equal paths the one whose later tags are lower wins. Padding gets tag 0. So does a whole
// sequence that meets NaN or plus infinity, whose score is NaN.
template <Isa kIsa, typename T>
struct Viterbi {
  static void Decode(const Threads& threads, const CrfBatch<T>& batch, int32_t* paths,
                     T* best_scores);
};

}  // namespace tfa
