// A checked batch of sequences for a linear-chain conditional random field.
#pragma once

#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/core/tensor.h"

namespace tfa {

template <typename T>
struct CrfBatch {
  int64_t size, steps, tags;
  const T* scores;         // [size, steps, tags]
  const int64_t* lengths;  // [size], each from 0 to `steps`.
  const T* transitions;    // [tags, tags], from the row's tag to the column's.

  TFA_HOST_DEVICE const T* Scores(int64_t sequence) const {
    return scores + sequence * steps * tags;
  }

  // The score of one tag for each step of a sequence.
  template <typename Index>
  TFA_HOST_DEVICE double PathScore(int64_t sequence, const Index* path) const {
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
template <typename Backend, typename T>
CrfBatch<T> CheckCrfBatch(const Backend& backend, const Tensor<const T>& scores,
                          const char* scores_name, const Tensor<const int64_t>& lengths,
                          const char* lengths_name, const Tensor<const T>& transitions) {
  RequireRank(scores.shape, 3, scores_name);
  const int64_t size = scores.shape[0], steps = scores.shape[1], tags = scores.shape[2];
  Require(tags > 0, "`", scores_name, "` must have at least one tag, got shape ", scores.shape,
          ".");
  RequireShape(lengths.shape, {size}, lengths_name);
  RequireShape(transitions.shape, {tags, tags}, "transition_params");
  if (const auto bad = backend.Find(lengths.data, size, IsOutside{steps + 1})) {
    Fail(Code::kInvalidArgument, "`", lengths_name, "` must be from 0 to the number of steps, ",
         steps, ", got ", bad->value, ".");
  }
  return {size, steps, tags, scores.data, lengths.data, transitions.data};
}

struct TagAt {
  int64_t step, tag;
};

// For each sequence its first tag that is out of range, or else step -1. Padding may hold any tag.
struct FirstBadTags {
  const int64_t *paths, *lengths;
  int64_t steps, tags;

  TFA_HOST_DEVICE TagAt operator[](int64_t sequence) const {
    TagAt bad{-1, 0};
    for (int64_t t = lengths[sequence]; t-- > 0;) {
      const int64_t tag = paths[sequence * steps + t];
      if (IsOutside{tags}(tag)) bad = {t, tag};
    }
    return bad;
  }
};

struct HasStep {
  TFA_HOST_DEVICE bool operator()(TagAt at) const { return at.step >= 0; }
};

template <typename Backend, typename T>
const int64_t* CheckCrfPaths(const Backend& backend, const CrfBatch<T>& batch,
                             const Tensor<const int64_t>& paths) {
  RequireShape(paths.shape, {batch.size, batch.steps}, "tag_indices");
  const FirstBadTags tags{paths.data, batch.lengths, batch.steps, batch.tags};
  if (const auto bad = backend.Find(tags, batch.size, HasStep{})) {
    Fail(Code::kInvalidArgument, "`tag_indices` must be from 0 to ", batch.tags - 1, ", got ",
         bad->value.tag, " at [", bad->position, ", ", bad->value.step, "].");
  }
  return paths.data;
}

}  // namespace tfa
