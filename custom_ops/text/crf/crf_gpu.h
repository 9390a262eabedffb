// The GPU's algorithms, with the methods of CrfCpu. A team walks along each sequence, with a thread
// for each tag, so a call is a few launches however long the sequences are.
#pragma once

#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/text/crf/crf_geometry.h"

namespace tfa {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();

// The log of the sum of exp(term(i)). Terms are doubles, so that long sequences lose no digits, but
// their differences need only T.
template <typename T, typename Term>
TFA_HOST_DEVICE double LogSumExp(int64_t count, const Term& term) {
  double peak = std::numeric_limits<double>::lowest();
  TFA_UNROLL_BY_4
  for (int64_t i = 0; i < count; ++i) peak = std::fmax(peak, term(i));
  T sum = 0;
  TFA_UNROLL_BY_4
  for (int64_t i = 0; i < count; ++i) sum += std::exp(static_cast<T>(term(i) - peak));
  return peak + std::log(sum);
}

// alpha[t][j] is the log of the sum of exp(score) over the paths that reach tag j at step t. Each
// sequence has `rows` rows of them: one for each step, or two that take turns.
template <typename T>
struct Lattice {
  CrfBatch<T> batch;
  double* alphas;
  int64_t rows;

  TFA_HOST_DEVICE double* Row(int64_t sequence, int64_t t) const {
    return alphas + (sequence * rows + (rows < batch.steps ? t & 1 : t)) * batch.tags;
  }

  template <typename Team>
  TFA_HOST_DEVICE void Forward(int64_t sequence, const Team& team) const {
    const int64_t tags = batch.tags, length = batch.lengths[sequence];
    for (int64_t t = 0; t < length; ++t) {
      const double* before = Row(sequence, t > 0 ? t - 1 : 0);
      team.ForEach(tags, [&](int64_t j) {
        const T score = batch.Scores(sequence)[t * tags + j];
        const auto term = [&](int64_t i) { return before[i] + batch.transitions[i * tags + j]; };
        Row(sequence, t)[j] = t > 0 ? LogSumExp<T>(tags, term) + score : score;
      });
    }
  }

  // After Forward, on a sequence that is not empty.
  TFA_HOST_DEVICE double Norm(int64_t sequence) const {
    const double* last = Row(sequence, batch.lengths[sequence] - 1);
    return LogSumExp<T>(batch.tags, [&](int64_t j) { return last[j]; });
  }

  // The probability of tag i at step t - 1 together with tag j at step t, given the latter's own.
  TFA_HOST_DEVICE T Joint(int64_t sequence, int64_t t, int64_t i, int64_t j, T marginal) const {
    const double arrival = Row(sequence, t)[j] - batch.Scores(sequence)[t * batch.tags + j];
    const double exponent =
        Row(sequence, t - 1)[i] + batch.transitions[i * batch.tags + j] - arrival;
    const T joint = marginal * std::exp(static_cast<T>(exponent));
    return marginal == 0 ? 0 : joint;
  }
};

// One sequence.
template <typename T>
struct ValueStep {
  Lattice<T> lattice;
  const int64_t* paths;
  T* values;

  template <typename Team>
  TFA_HOST_DEVICE void operator()(int64_t sequence, const Team& team) const {
    const CrfBatch<T>& batch = lattice.batch;
    lattice.Forward(sequence, team);
    team.ForEach(1, [&](int64_t) {
      const double norm = batch.lengths[sequence] > 0 ? lattice.Norm(sequence) : 0;
      const bool is_norm = paths == nullptr || norm == kImpossible;
      values[sequence] =
          is_norm ? norm : batch.PathScore(sequence, paths + sequence * batch.steps) - norm;
    });
  }
};

// The probability of each tag at each step of one sequence. It leaves the padding alone.
template <typename T>
struct MarginalsStep {
  Lattice<T> lattice;
  T* marginals;

  template <typename Team>
  TFA_HOST_DEVICE void operator()(int64_t sequence, const Team& team) const {
    const int64_t tags = lattice.batch.tags, last = lattice.batch.lengths[sequence] - 1;
    if (last < 0) return;
    T* own = marginals + sequence * lattice.batch.steps * tags;
    lattice.Forward(sequence, team);
    team.ForEach(tags, [&](int64_t j) {
      const double norm = lattice.Norm(sequence);
      own[last * tags + j] =
          norm == kImpossible ? 0 : std::exp(static_cast<T>(lattice.Row(sequence, last)[j] - norm));
    });
    for (int64_t t = last; t > 0; --t) {
      team.ForEach(tags, [&](int64_t i) {
        T sum = 0;
        TFA_UNROLL_BY_4
        for (int64_t j = 0; j < tags; ++j)
          sum += lattice.Joint(sequence, t, i, j, own[t * tags + j]);
        own[(t - 1) * tags + i] = sum;
      });
    }
  }
};

// One transition, summed over one part of the batch.
template <typename T>
struct CountStep {
  Lattice<T> lattice;
  const int64_t* paths;
  const T *d_values, *marginals;
  int64_t sequences_per_part;
  T* parts;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const CrfBatch<T>& batch = lattice.batch;
    const int64_t tags = batch.tags, i = step / tags % tags, j = step % tags;
    const int64_t first = step / (tags * tags) * sequences_per_part;
    T total = 0;
    for (int64_t s = first; s < std::min(batch.size, first + sequences_per_part); ++s) {
      T expected = 0, taken = 0;
      TFA_UNROLL_BY_4
      for (int64_t t = 1; t < batch.lengths[s]; ++t) {
        const int64_t at = s * batch.steps + t;
        expected += lattice.Joint(s, t, i, j, marginals[at * tags + j]);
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
    launcher.ForEachTeam(
        batch.size, batch.tags,
        ValueStep<T>{NewLattice(batch, std::min<int64_t>(2, batch.steps)), paths, values});
  }

  void Gradients(const CrfBatch<T>& batch, const int64_t* paths, const T* d_values, T* d_scores,
                 T* d_transitions) const {
    const Lattice<T> lattice = NewLattice(batch, batch.steps);
    launcher.ForEachTeam(batch.size, batch.tags, MarginalsStep<T>{lattice, d_scores});
    // Together the parts are no larger than the scores, or than one matrix.
    const int64_t area = batch.tags * batch.tags,
                  most = std::max<int64_t>(1, batch.size * batch.steps / batch.tags);
    const int64_t per_part = std::max<int64_t>(1, CeilDiv(batch.size, most)),
                  count = CeilDiv(batch.size, per_part);
    T* parts = launcher.template Scratch<T>(count * area);
    launcher.ForEach(count * area,
                     CountStep<T>{lattice, paths, d_values, d_scores, per_part, parts});
    launcher.ForEach(area, SumPartsStep<T>{parts, count, area, d_transitions});
    launcher.ForEach(batch.size * batch.steps * batch.tags,
                     ScoreGradientStep<T>{batch, paths, d_values, d_scores});
  }

  void Marginals(const CrfBatch<T>& batch, T* marginals) const {
    launcher.Zero(marginals, batch.size * batch.steps * batch.tags);
    launcher.ForEachTeam(batch.size, batch.tags,
                         MarginalsStep<T>{NewLattice(batch, batch.steps), marginals});
  }

  void Decode(const CrfBatch<T>& batch, int32_t* paths, T* best_scores) const {
    T* rows = launcher.template Scratch<T>(2 * batch.size * batch.tags);
    int32_t* pointers = launcher.template Scratch<int32_t>(batch.size * batch.steps * batch.tags);
    int32_t* refusals = launcher.template Scratch<int32_t>(batch.size);
    launcher.Zero(refusals, batch.size);
    launcher.ForEachTeam(batch.size, batch.tags,
                         ViterbiStep<T>{batch, rows, pointers, refusals, paths, best_scores});
  }

  Lattice<T> NewLattice(const CrfBatch<T>& batch, int64_t rows) const {
    return {batch, launcher.template Scratch<double>(batch.size * rows * batch.tags), rows};
  }
};

}  // namespace tfa
