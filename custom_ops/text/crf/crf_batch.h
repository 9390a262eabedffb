// A checked batch of sequences for a linear-chain conditional random field.
#pragma once

#include "custom_ops/runtime/tensor.h"

namespace tfa {

template <typename T>
struct CrfBatch {
  int64_t size, steps, tags;
  const T* scores;         // [size, steps, tags]
  const int64_t* lengths;  // [size], each from 0 to `steps`.
  const T* transitions;    // [tags, tags], from the row's tag to the column's.

  const T* Scores(int64_t sequence) const { return scores + sequence * steps * tags; }

  // The score of one tag for each step of a sequence.
  template <typename Index>
  double PathScore(int64_t sequence, const Index* path) const {
    const T* row = Scores(sequence);
    double total = 0;
    for (int64_t t = 0; t < lengths[sequence]; ++t, row += tags) {
      total += row[path[t]];
      if (t > 0) total += transitions[path[t - 1] * tags + path[t]];
    }
    return total;
  }
};

// The functions call their scores and lengths by different names.
template <typename T>
CrfBatch<T> CheckCrfBatch(const Tensor<const T>& scores, const char* scores_name,
                          const Tensor<const int64_t>& lengths, const char* lengths_name,
                          const Tensor<const T>& transitions) {
  RequireRank(scores.shape, 3, scores_name);
  const int64_t size = scores.shape[0], steps = scores.shape[1], tags = scores.shape[2];
  Require(tags > 0, "`", scores_name, "` must have at least one tag, got shape ", scores.shape,
          ".");
  RequireShape(lengths.shape, {size}, lengths_name);
  RequireShape(transitions.shape, {tags, tags}, "transition_params");
  for (int64_t i = 0; i < size; ++i) {
    Require(0 <= lengths.data[i] && lengths.data[i] <= steps, "`", lengths_name,
            "` must be from 0 to the number of steps, ", steps, ", got ", lengths.data[i], ".");
  }
  return {size, steps, tags, scores.data, lengths.data, transitions.data};
}

// Padding may hold any tag.
template <typename T>
const int64_t* CheckCrfPaths(const CrfBatch<T>& batch, const Tensor<const int64_t>& paths) {
  RequireShape(paths.shape, {batch.size, batch.steps}, "tag_indices");
  for (int64_t i = 0; i < batch.size; ++i) {
    for (int64_t t = 0; t < batch.lengths[i]; ++t) {
      const int64_t tag = paths.data[i * batch.steps + t];
      Require(0 <= tag && tag < batch.tags, "`tag_indices` must be from 0 to ", batch.tags - 1,
              ", got ", tag, " at [", i, ", ", t, "].");
    }
  }
  return paths.data;
}

}  // namespace tfa
