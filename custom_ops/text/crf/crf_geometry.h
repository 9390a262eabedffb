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

struct CrfFault {
  enum Kind { kNone, kLength, kTag } kind;
  int64_t value, step;
};

// What is wrong with each sequence: its length, or else its first bad tag. Padding may hold any.
struct CrfFaults {
  const int64_t *lengths, *paths;
  int64_t steps, tags;

  TFA_HOST_DEVICE CrfFault operator[](int64_t sequence) const {
    const int64_t length = lengths[sequence];
    if (IsOutside{steps + 1}(length)) return {CrfFault::kLength, length, 0};
    CrfFault fault{CrfFault::kNone, 0, 0};
    for (int64_t t = paths ? length : 0; t-- > 0;) {
      const int64_t tag = paths[sequence * steps + t];
      if (IsOutside{tags}(tag)) fault = {CrfFault::kTag, tag, t};
    }
    return fault;
  }
};

struct IsCrfFault {
  TFA_HOST_DEVICE bool operator()(CrfFault fault) const { return fault.kind != CrfFault::kNone; }
};

// The functions call their scores and lengths by different names. `paths` may be null.
template <typename Backend, typename T>
CrfBatch<T> CheckCrfBatch(const Backend& backend, const Tensor<const T>& scores,
                          const char* scores_name, const Tensor<const int64_t>& lengths,
                          const char* lengths_name, const Tensor<const T>& transitions,
                          const Tensor<const int64_t>* paths) {
  RequireRank(scores.shape, 3, scores_name);
  const int64_t size = scores.shape[0], steps = scores.shape[1], tags = scores.shape[2];
  Require(tags > 0, "`", scores_name, "` must have at least one tag, got shape ", scores.shape,
          ".");
  RequireShape(lengths.shape, {size}, lengths_name);
  RequireShape(transitions.shape, {tags, tags}, "transition_params");
  if (paths) RequireShape(paths->shape, {size, steps}, "tag_indices");
  const CrfFaults faults{lengths.data, paths ? paths->data : nullptr, steps, tags};
  if (const auto bad = backend.Find(faults, size, IsCrfFault{})) {
    const auto [kind, value, step] = bad->value;
    Require(kind != CrfFault::kLength, "`", lengths_name,
            "` must be from 0 to the number of steps, ", steps, ", got ", value, ".");
    Fail(Code::kInvalidArgument, "`tag_indices` must be from 0 to ", tags - 1, ", got ", value,
         " at [", bad->position, ", ", step, "].");
  }
  return {size, steps, tags, scores.data, lengths.data, transitions.data};
}

}  // namespace tfa
