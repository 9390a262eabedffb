// Viterbi decoding. The forward pass keeps each step's best scores and no backpointers, so that
// its inner loop is an add and a max. The way back finds only the pointers that it follows.
#include "custom_ops/text/crf/crf_cpu.h"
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

  // `best` has a row for each step. Returns the path's score.
  double Decode(int64_t sequence, Rows<T>& best, int32_t* path) const {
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
    for (int64_t t = length - 1; t-- > 0;) {
      Map([](auto a, auto b) { return a + b; }, 0, width_, best[t], best[t], to_[path[t + 1]]);
      path[t] = BestTag(best[t], tags_, width_);
    }
    return batch_.PathScore(sequence, path);
  }

 private:
  const CrfBatch<T>& batch_;
  const int64_t tags_, width_;
  Rows<T> from_, to_;  // The transitions, with a row for each tag that they leave or reach.
  const bool transitions_valid_;
};

}  // namespace

template <Isa kIsa, typename T>
void CrfCpu<kIsa, T>::Decode(const CrfBatch<T>& batch, int32_t* paths, T* best_scores) const {
  const Decoder<T> decoder(batch);
  const int64_t block = SequencesPerTask(batch.steps, batch.tags);
  threads.For(batch.size, block, [&](int64_t begin, int64_t end) {
    Rows<T> best(Longest(batch.lengths, begin, end), PaddedWidth<T>(batch.tags));
    for (int64_t i = begin; i < end; ++i)
      best_scores[i] = decoder.Decode(i, best, paths + i * batch.steps);
  });
}

template void CrfCpu<kThisIsa, float>::Decode(const CrfBatch<float>&, int32_t*, float*) const;
template void CrfCpu<kThisIsa, double>::Decode(const CrfBatch<double>&, int32_t*, double*) const;

}  // namespace tfa
