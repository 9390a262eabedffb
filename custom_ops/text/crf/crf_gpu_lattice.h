// The forward and backward algorithms on a GPU, rescaled as in crf_simd_sums.cc: a step is the
// product of a vector of weights and a matrix of factors, all within [0, 1] and of type T.
//
// alpha[t][j] is the log of the sum of exp(score) over the paths that reach tag j at step t, less
// the peaks of all earlier rows. It is a Twofold, so that large scores lose no digits.
#pragma once

#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/text/crf/crf_geometry.h"
#include "custom_ops/text/crf/crf_gpu_twofold.h"
#include "custom_ops/text/crf/crf_math.h"

namespace tfa {

template <typename T>
constexpr T kForbidden = -std::numeric_limits<T>::infinity();

// A square matrix for a thread to each column. A pack holds consecutive rows of one column, and
// zeros after the last, so neighbouring threads load neighbouring packs.
template <typename T>
struct PackedMatrix {
  static constexpr int kSize = Pack<T>::kSize;

  T* values;
  int64_t columns;

  TFA_HOST_DEVICE int64_t packs() const { return CeilDiv(columns, kSize); }
  TFA_HOST_DEVICE int64_t rows() const { return packs() * kSize; }

  TFA_HOST_DEVICE T& At(uint64_t row, int64_t column) const {
    return values[(row / kSize * columns + column) * kSize + row % kSize];
  }

  // `vector` is aligned, and has rows() elements.
  TFA_HOST_DEVICE T Dot(const T* vector, int64_t column) const {
    T sums[kSize] = {}, total = 0;
    const T *from = values + column * kSize, *end = vector + rows();
    TFA_UNROLL_BY_4
    for (; vector < end; vector += kSize, from += columns * kSize) {
      const auto a = Pack<T>::Load(vector), b = Pack<T>::Load(from);
      TFA_UNROLL
      for (int k = 0; k < kSize; ++k) sums[k] += a.values[k] * b.values[k];
    }
    TFA_UNROLL
    for (int k = 0; k < kSize; ++k) total += sums[k];
    return total;
  }
};

// The transitions as factors: exp(transition[i][j]) = exp(peaks[j]) * factors[i][j].
template <typename T>
struct GpuChain {
  T* peaks;
  PackedMatrix<T> factors, transposed;  // The latter has no values unless there is a way back.
};

// One column of the transitions.
template <typename T>
struct ColumnPeakStep {
  CrfBatch<T> batch;
  T* peaks;

  TFA_HOST_DEVICE void operator()(int64_t j) const {
    T peak = kForbidden<T>;
    TFA_UNROLL_BY_4
    for (int64_t i = 0; i < batch.tags; ++i)
      peak = std::fmax(peak, batch.transitions[i * batch.tags + j]);
    peaks[j] = peak;
  }
};

// One element of the packed matrices.
template <typename T>
struct FactorStep {
  CrfBatch<T> batch;
  GpuChain<T> chain;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const int64_t row = step / batch.tags, column = step % batch.tags;
    chain.factors.At(row, column) = row < batch.tags ? Factor(row, column) : 0;
    if (chain.transposed.values)
      chain.transposed.At(row, column) = row < batch.tags ? Factor(column, row) : 0;
  }

  // A column that nothing leads to gets ones: its sum stays trusted.
  TFA_HOST_DEVICE T Factor(int64_t i, int64_t j) const {
    const T transition = batch.transitions[i * batch.tags + j], peak = chain.peaks[j];
    return transition == kForbidden<T> && peak == kForbidden<T> ? 1 : std::exp(transition - peak);
  }
};

// One step of one sequence.
template <typename T>
struct LatticeRow {
  Twofold<T>* alphas;
  T* weights;  // exp(alpha - the row's peak), and zeros up to whole packs.
  // Of the terms that lead to each tag. The way back turns each into probability / sum.
  T* sums;
  // -1 for a trusted sum. Any other was formed again, relative to its term from this tag.
  int32_t* leads;
  int32_t* has_leads;  // One flag.
};

// Each sequence has `rows` rows: one for each step, or two that take turns.
template <typename T>
struct GpuLattice {
  // Among more tags than twice this, so many threads each find the peak of a part first.
  static constexpr int64_t kParts = 16;

  CrfBatch<T> batch;
  GpuChain<T> chain;
  int64_t rows, width;
  LatticeRow<T> first;
  Twofold<T>* peaks_of_parts;  // [size, kParts]

  TFA_HOST_DEVICE LatticeRow<T> Row(int64_t sequence, int64_t t) const {
    const int64_t row = sequence * rows + (rows < batch.steps ? t & 1 : t), at = row * width;
    return {first.alphas + at, first.weights + at, first.sums + at, first.leads + at,
            first.has_leads + row};
  }

  // Calls `on_peak(peak)` for each row, on the thread that takes index 0 of the team's loops.
  template <typename Team, typename OnPeak>
  TFA_HOST_DEVICE void Forward(int64_t sequence, const Team& team, const OnPeak& on_peak) const {
    const int64_t tags = batch.tags, length = batch.lengths[sequence];
    Twofold<T> peak = {};
    for (int64_t t = 0; t < length; ++t) {
      const LatticeRow<T> row = Row(sequence, t), before = Row(sequence, t > 0 ? t - 1 : 0);
      team.ForEach(tags, [&](int64_t j) {
        const T score = batch.Scores(sequence)[t * tags + j];
        row.alphas[j] = t > 0 ? Arrive(before, peak, row, j, score) : Twofold<T>{score, 0};
      });
      peak = Peak(row.alphas, peaks_of_parts + sequence * kParts, team);
      team.ForEach(width, [&](int64_t j) {
        row.weights[j] = j < tags ? std::exp((row.alphas[j] - peak).high) : 0;
        if (j >= tags) row.sums[j] = 0;
        if (j > 0) return;
        if (t + 1 < length) *Row(sequence, t + 1).has_leads = 0;
        on_peak(peak);
      });
    }
  }

  // Zero if no path is left.
  TFA_HOST_DEVICE T SumOfWeights(const LatticeRow<T>& row) const {
    Twofold<T> sum = {};
    for (int64_t j = 0; j < batch.tags; ++j) sum = sum + row.weights[j];
    return sum.high;
  }

  // Follows Forward, on a sequence that is not empty and has all its rows.
  template <typename Team>
  TFA_HOST_DEVICE void Backward(int64_t sequence, const Team& team, T* marginals) const {
    const int64_t tags = batch.tags, last = batch.lengths[sequence] - 1;
    const T total = SumOfWeights(Row(sequence, last));
    for (int64_t t = last; t >= 0; --t) {
      const LatticeRow<T> row = Row(sequence, t), after = Row(sequence, t < last ? t + 1 : t);
      team.ForEach(tags, [&](int64_t i) {
        T marginal = 0;
        if (t == last) {
          marginal = total == 0 ? 0 : row.weights[i] / total;
        } else if (*after.has_leads) {
          for (int64_t j = 0; j < tags; ++j)
            marginal += Joint(row, after, i, j, chain.transposed.At(j, i));
        } else {
          marginal = row.weights[i] * chain.transposed.Dot(after.sums, i);
        }
        marginals[t * tags + i] = marginal;
        if (t > 0) row.sums[i] = marginal / row.sums[i];
      });
    }
  }

  // The probability of tag i in one row together with tag j in the next, once Backward has passed
  // the latter. `factor` is the chain's for these tags.
  TFA_HOST_DEVICE T Joint(const LatticeRow<T>& row, const LatticeRow<T>& after, int64_t i,
                          int64_t j, T factor) const {
    const int32_t lead = after.leads[j];
    if (lead < 0) return row.weights[i] * (factor * after.sums[j]);
    return after.sums[j] * std::exp((Term(row, i, j) - Term(row, lead, j)).high);
  }

  TFA_HOST_DEVICE Twofold<T> Term(const LatticeRow<T>& row, int64_t i, int64_t j) const {
    return row.alphas[i] + batch.transitions[i * batch.tags + j];
  }

  // Returns alpha for tag j of `row`, and sets its sum and lead. `peak` is that of the row before.
  TFA_HOST_DEVICE Twofold<T> Arrive(const LatticeRow<T>& before, Twofold<T> peak,
                                    const LatticeRow<T>& row, int64_t j, T score) const {
    T sum = chain.factors.Dot(before.weights, j);
    Twofold<T> scale{chain.peaks[j], 0};
    int32_t lead = -1;
    if (sum < kTrusted<T>) {
      Twofold<T> top{kForbidden<T>, 0};
      for (int64_t i = 0; i < batch.tags && score != kForbidden<T>; ++i) {
        if (const Twofold<T> term = Term(before, i, j); term > top) top = term, lead = i;
      }
      scale = top - peak;
      sum = lead < 0;  // The way back divides by it, even if no path leads here.
      for (int64_t i = 0; i < batch.tags && lead >= 0; ++i)
        sum += std::exp((Term(before, i, j) - top).high);
      // Every writer writes the same.
      if (lead >= 0) *row.has_leads = 1;
    }
    row.sums[j] = sum;
    row.leads[j] = lead;
    return scale + score + std::log(sum);
  }

  // The largest alpha of a row, or zero if all are forbidden. All threads must come here.
  template <typename Team>
  TFA_HOST_DEVICE Twofold<T> Peak(const Twofold<T>* alphas, Twofold<T>* parts,
                                  const Team& team) const {
    const bool in_parts = batch.tags > 2 * kParts;
    if (in_parts)
      team.ForEach(kParts, [&](int64_t k) { parts[k] = Largest(alphas, k, batch.tags, kParts); });
    const Twofold<T> peak =
        Largest(in_parts ? parts : alphas, 0, in_parts ? kParts : batch.tags, 1);
    return peak.high == kForbidden<T> ? Twofold<T>{} : peak;
  }

  TFA_HOST_DEVICE static Twofold<T> Largest(const Twofold<T>* values, int64_t begin, int64_t end,
                                            int64_t stride) {
    Twofold<T> largest{kForbidden<T>, 0};
    TFA_UNROLL_BY_4
    for (int64_t i = begin; i < end; i += stride) {
      if (const Twofold<T> value = values[i]; value > largest) largest = value;
    }
    return largest;
  }
};

// Launches the steps that fill its chain.
template <typename Launcher, typename T>
GpuLattice<T> NewLattice(const Launcher& launcher, const CrfBatch<T>& batch, bool has_way_back) {
  const int64_t tags = batch.tags, width = PackedMatrix<T>{nullptr, tags}.rows();
  const auto numbers = [&](int64_t count) { return launcher.template Scratch<T>(count); };
  const GpuChain<T> chain{numbers(tags),
                          {numbers(width * tags), tags},
                          {has_way_back ? numbers(width * tags) : nullptr, tags}};
  launcher.ForEach(tags, ColumnPeakStep<T>{batch, chain.peaks});
  launcher.ForEach(width * tags, FactorStep<T>{batch, chain});
  const int64_t rows = has_way_back ? batch.steps : std::min<int64_t>(2, batch.steps);
  const int64_t count = batch.size * rows * width;
  const LatticeRow<T> first{launcher.template Scratch<Twofold<T>>(count), numbers(count),
                            numbers(count), launcher.template Scratch<int32_t>(count),
                            launcher.template Scratch<int32_t>(batch.size * rows)};
  auto* peaks_of_parts = launcher.template Scratch<Twofold<T>>(batch.size * GpuLattice<T>::kParts);
  return {batch, chain, rows, width, first, peaks_of_parts};
}

}  // namespace tfa
