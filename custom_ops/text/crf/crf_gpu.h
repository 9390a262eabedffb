// The GPU's algorithms, with the methods of CrfCpu. A team walks along each sequence, with a thread
// for each tag, so a call is a few launches however long the sequences are.
#pragma once

#include "custom_ops/text/crf/crf_gpu_lattice.h"

namespace tfa {

// One sequence. Its totals, a few sums for each step, are the only doubles.
template <typename T>
struct ValueStep {
  GpuLattice<T> lattice;
  const int64_t* paths;
  T* values;

  template <typename Team>
  TFA_HOST_DEVICE void operator()(int64_t sequence, const Team& team) const {
    const CrfBatch<T>& batch = lattice.batch;
    const int64_t length = batch.lengths[sequence];
    double norm = 0;
    lattice.Forward(sequence, team, [&](Twofold<T> peak) { norm += peak.AsDouble(); });
    team.ForEach(1, [&](int64_t) {
      if (length > 0) norm += std::log(lattice.SumOfWeights(lattice.Row(sequence, length - 1)));
      const bool is_norm = paths == nullptr || norm == kForbidden<double>;
      values[sequence] =
          is_norm ? norm : batch.PathScore(sequence, paths + sequence * batch.steps) - norm;
    });
  }
};

// The probability of each tag at each step of one sequence. It leaves the padding alone.
template <typename T>
struct MarginalsStep {
  GpuLattice<T> lattice;
  T* marginals;

  template <typename Team>
  TFA_HOST_DEVICE void operator()(int64_t sequence, const Team& team) const {
    const CrfBatch<T>& batch = lattice.batch;
    if (batch.lengths[sequence] == 0) return;
    lattice.Forward(sequence, team, [](Twofold<T>) {});
    lattice.Backward(sequence, team, marginals + sequence * batch.steps * batch.tags);
  }
};

// One transition, summed over one part of the batch.
template <typename T>
struct CountStep {
  GpuLattice<T> lattice;
  const int64_t* paths;
  const T* d_values;
  int64_t sequences_per_part;
  T* parts;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const CrfBatch<T>& batch = lattice.batch;
    const int64_t tags = batch.tags, i = step / tags % tags, j = step % tags;
    const int64_t first = step / (tags * tags) * sequences_per_part;
    const T factor = lattice.chain.factors.At(i, j);
    T total = 0;
    for (int64_t s = first; s < std::min(batch.size, first + sequences_per_part); ++s) {
      T expected = 0, taken = 0;
      TFA_UNROLL_BY_4
      for (int64_t t = 1; t < batch.lengths[s]; ++t) {
        const int64_t at = s * batch.steps + t;
        expected += lattice.Joint(lattice.Row(s, t - 1), lattice.Row(s, t), i, j, factor);
        if (paths) taken += (paths[at - 1] == i) & (paths[at] == j);
      }
      total += d_values[s] * (paths ? taken - expected : expected);
    }
    parts[step] = total;
  }
};

template <typename T>
struct SumPartsStep {
  const T* parts;
  int64_t count, size;
  T* sums;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    T sum = 0;
    for (int64_t part = 0; part < count; ++part) sum += parts[part * size + i];
    sums[i] = sum;
  }
};

// Turns one marginal into the gradient of its score.
template <typename T>
struct ScoreGradientStep {
  CrfBatch<T> batch;
  const int64_t* paths;
  const T* d_values;
  T* marginals;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t at = i / batch.tags, sequence = at / batch.steps;
    if (at % batch.steps >= batch.lengths[sequence]) {
      marginals[i] = 0;
    } else {
      marginals[i] = d_values[sequence] *
                     (paths ? T(paths[at] == i % batch.tags) - marginals[i] : marginals[i]);
    }
  }
};

// One sequence. It rounds as the CPU does, so both pick the same of two nearly equal paths.
template <typename T>
struct ViterbiStep {
  CrfBatch<T> batch;
  T* rows;            // Two for each sequence, which take turns.
  int32_t* pointers;  // Like the scores: the best tag to come from.
  int32_t* refusals;  // Zero, until a sequence meets NaN or plus infinity.
  int32_t* paths;
  T* best_scores;

  template <typename Team>
  TFA_HOST_DEVICE void operator()(int64_t sequence, const Team& team) const {
    constexpr T kInfinity = std::numeric_limits<T>::infinity();
    const int64_t tags = batch.tags, length = batch.lengths[sequence];
    const auto row = [&](int64_t t) { return rows + (2 * sequence + (t & 1)) * tags; };
    int32_t *from = pointers + sequence * batch.steps * tags,
            *path = paths + sequence * batch.steps;
    for (int64_t t = 0; t < length; ++t) {
      team.ForEach(tags, [&](int64_t j) {
        const T score = batch.Scores(sequence)[t * tags + j];
        bool valid = score < kInfinity;
        T best = t > 0 ? -kInfinity : 0;
        if (t > 0) {
          // Running totals would grow until they swallowed the differences between tags.
          const T* before = row(t - 1);
          T peak = std::numeric_limits<T>::lowest();
          TFA_UNROLL_BY_4
          for (int64_t i = 0; i < tags; ++i) peak = std::fmax(peak, before[i]);
          int32_t origin = 0;
          TFA_UNROLL_BY_4
          for (int64_t i = 0; i < tags; ++i) {
            const T transition = batch.transitions[i * tags + j],
                    total = before[i] - peak + transition;
            valid &= transition < kInfinity;
            if (total > best) best = total, origin = i;
          }
          from[t * tags + j] = origin;
        }
        row(t)[j] = best + score;
        // Every writer writes the same.
        if (!valid) refusals[sequence] = 1;
      });
    }
    team.ForEach(batch.steps, [&](int64_t t) { path[t] = 0; });
    team.ForEach(1, [&](int64_t) {
      best_scores[sequence] = length > 0 ? std::numeric_limits<T>::quiet_NaN() : 0;
      if (length == 0 || refusals[sequence]) return;
      int32_t tag = 0;
      for (int64_t j = 1; j < tags; ++j) tag = row(length - 1)[j] > row(length - 1)[tag] ? j : tag;
      for (int64_t t = length - 1; t > 0; tag = from[t-- * tags + tag]) path[t] = tag;
      path[0] = tag;
      best_scores[sequence] = batch.PathScore(sequence, path);
    });
  }
};

template <typename Launcher, typename T>
struct CrfGpu {
  Launcher launcher;

  void Values(const CrfBatch<T>& batch, const int64_t* paths, T* values) const {
    launcher.ForEachTeam(batch.size, batch.tags,
                         ValueStep<T>{NewLattice(launcher, batch, false), paths, values});
  }

  void Gradients(const CrfBatch<T>& batch, const int64_t* paths, const T* d_values, T* d_scores,
                 T* d_transitions) const {
    const GpuLattice<T> lattice = NewLattice(launcher, batch, true);
    launcher.ForEachTeam(batch.size, batch.tags, MarginalsStep<T>{lattice, d_scores});
    // Together the parts are no larger than the scores, or than one matrix.
    const int64_t area = batch.tags * batch.tags,
                  most = std::max<int64_t>(1, batch.size * batch.steps / batch.tags);
    const int64_t per_part = std::max<int64_t>(1, CeilDiv(batch.size, most)),
                  count = CeilDiv(batch.size, per_part);
    T* parts = launcher.template Scratch<T>(count * area);
    launcher.ForEach(count * area, CountStep<T>{lattice, paths, d_values, per_part, parts});
    launcher.ForEach(area, SumPartsStep<T>{parts, count, area, d_transitions});
    launcher.ForEach(batch.size * batch.steps * batch.tags,
                     ScoreGradientStep<T>{batch, paths, d_values, d_scores});
  }

  void Marginals(const CrfBatch<T>& batch, T* marginals) const {
    launcher.Zero(marginals, batch.size * batch.steps * batch.tags);
    launcher.ForEachTeam(batch.size, batch.tags,
                         MarginalsStep<T>{NewLattice(launcher, batch, true), marginals});
  }

  void Decode(const CrfBatch<T>& batch, int32_t* paths, T* best_scores) const {
    T* rows = launcher.template Scratch<T>(2 * batch.size * batch.tags);
    int32_t* pointers = launcher.template Scratch<int32_t>(batch.size * batch.steps * batch.tags);
    int32_t* refusals = launcher.template Scratch<int32_t>(batch.size);
    launcher.Zero(refusals, batch.size);
    launcher.ForEachTeam(batch.size, batch.tags,
                         ViterbiStep<T>{batch, rows, pointers, refusals, paths, best_scores});
  }
};

}  // namespace tfa
