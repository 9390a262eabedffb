// Viterbi decoding. The forward pass keeps each step's best scores and no backpointers, so that
// its inner loop is an add and a max. The way back finds only the pointers that it follows.
#pragma once

#include "custom_ops/text/crf/crf_geometry.h"
#include "custom_ops/text/crf/crf_simd_rows.h"

namespace tfa {
namespace {

template <typename T>
bool AllBelowInfinity(const T* values, int64_t count) {
  int refused = 0;
  for (int64_t i = 0; i < count; ++i) refused |= !(values[i] < kInfinity<T>);
  return !refused;
}

// The first tag that has the highest score.
template <typename T>
int32_t BestTag(const T* row, int64_t tags, int64_t width) {
  const int64_t tag = std::find(row, row + tags, Peak(row, width)) - row;
  return tag < tags ? tag : 0;
}

template <typename T>
class Decoder {
 public:
  explicit Decoder(const CrfBatch<T>& batch)
      : batch_(batch),
        tags_(batch.tags),
        width_(PaddedWidth<T>(tags_)),
        from_(tags_, width_, -kInfinity<T>),
        to_(tags_, width_, -kInfinity<T>),
        transitions_valid_(AllBelowInfinity(batch.transitions, tags_ * tags_)) {
    for (int64_t i = 0; i < tags_; ++i) {
      for (int64_t j = 0; j < tags_; ++j)
        from_[i][j] = to_[j][i] = batch.transitions[i * tags_ + j];
    }
  }

  // `best` has a row for each step, and `ways` is one more. Returns the path's score.
  double Decode(int64_t sequence, Rows<T>& best, T* ways, int32_t* path) const {
    const int64_t length = batch_.lengths[sequence];
    const T* scores = batch_.Scores(sequence);
    std::fill_n(path, batch_.steps, 0);
    if (length == 0) return 0;
    if (!AllBelowInfinity(scores, length * tags_) || (length > 1 && !transitions_valid_))
      return std::numeric_limits<double>::quiet_NaN();

    for (int64_t t = 0; t < length; ++t, scores += tags_) {
      T* row = best[t];
      if (t == 0) {
        std::fill(std::copy_n(scores, tags_, row), row + width_, -kInfinity<T>);
      } else {
        Multiply<MaxOfSums>(best[t - 1], 1, tags_, from_, row);
        for (int64_t j = 0; j < tags_; ++j) row[j] += scores[j];
      }
      // Running totals would grow until they swallowed the differences between tags.
      const T peak = Peak(row, width_);
      Map([peak](auto x) { return x - peak; }, 0, width_, row, row);
    }
    path[length - 1] = BestTag(best[length - 1], tags_, width_);
    for (int64_t t = length - 1; t-- > 0;)
      path[t] = BestTag(Ways(best[t], path[t + 1], ways), tags_, width_);
    return batch_.PathScore(sequence, path);
  }

  // Fills `ways` with the best score by which each tag of a step leads on to the tag `next`.
  const T* Ways(const T* best, int32_t next, T* ways) const {
    Map([](auto a, auto b) { return a + b; }, 0, width_, ways, best, to_[next]);
    return ways;
  }

 private:
  const CrfBatch<T>& batch_;
  const int64_t tags_, width_;
  Rows<T> from_, to_;  // The transitions, with a row for each tag that they leave or reach.
  const bool transitions_valid_;
};

}  // namespace
}  // namespace tfa
