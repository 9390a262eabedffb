// The forward algorithm and its gradient.
//
// alpha[t][j] is the log of the sum of exp(score) over the paths that reach tag j at step t. It is
// kept in double, so that long sequences and large scores lose no digits. One step is
//
//   alpha[t][j] = score[t][j] + log(sum over i of exp(alpha[t - 1][i] + transition[i][j])).
//
// Taking the largest alpha and each column's largest transition out of the exponent makes the sum
// a product of a vector and a matrix, both within [0, 1], with no exp in its inner loop. Where a
// sum comes out so small that terms may have underflowed, it is formed again term by term.
#include "custom_ops/text/crf/crf_cpu.h"
#include "custom_ops/text/crf/crf_math.h"
#include "custom_ops/text/crf/crf_simd_rows.h"

namespace tfa {
namespace {

constexpr double kImpossible = -kInfinity<double>;
// The exp of anything lower is lost beside 1.
constexpr double kNegligible = -50;

// For NaN and positive normal numbers. Zero gives minus infinity or a finite number.
template <typename V>
TFA_INLINE V Log(V x) {
  if constexpr (kIsFloatVector<V>) {
    // x = 2^exponent * m with m from sqrt(1/2) to sqrt(2), and log(m) = 2 atanh(z).
    const auto bits = BitCast<Vec<int32_t>>(x) & 0x7fffffff;
    const auto exponent = (bits - BitCast<int32_t>(0.70710678f)) >> 23;
    const V m = BitCast<V>(bits - exponent * (1 << 23));
    const V z = (m - 1.0f) / (m + 1.0f);
    const V whole = __builtin_convertvector(exponent, V) * 0.69314718f + (x - x);  // Keeps NaN.
    return z * Polynomial(z * z, 2.0f, 2.0f / 3, 2.0f / 5, 2.0f / 7, 2.0f / 9) + whole;
  } else {
    return EachLane(x, [](double lane) { return std::log(lane); });
  }
}

// As many T as one vector holds doubles.
template <typename T>
using Beside = Vec<T, kLanes<double>>;

// The transitions as factors: exp(transition[i][j]) = exp(peaks[j]) * factors[i][j].
template <typename T>
struct Chain {
  Rows<double> peaks;
  Rows<T> factors;

  explicit Chain(const CrfBatch<T>& batch)
      : peaks(1, PaddedWidth<T>(batch.tags), kImpossible), factors(batch.tags, peaks.width()) {
    const int64_t tags = batch.tags;
    double* peak = peaks[0];
    for (int64_t i = 0; i < tags; ++i) {
      for (int64_t j = 0; j < tags; ++j)
        peak[j] = std::max<double>(peak[j], batch.transitions[i * tags + j]);
    }
    for (int64_t i = 0; i < tags; ++i) {
      // A column that is padding, or that nothing leads to, gets ones: its sum stays trusted.
      for (int64_t j = 0; j < tags; ++j) {
        const T transition = batch.transitions[i * tags + j];
        factors[i][j] =
            transition == kImpossible && peak[j] == kImpossible ? 0 : transition - peak[j];
      }
      Map([](auto x) { return Exp(x); }, 0, factors.width(), factors[i], factors[i]);
    }
  }
};

// With the transpose of the factors, for the way back.
template <typename T>
struct TwoWayChain : Chain<T> {
  Rows<T> transposed;

  explicit TwoWayChain(const CrfBatch<T>& batch)
      : Chain<T>(batch), transposed(batch.tags, this->factors.width()) {
    for (int64_t i = 0; i < batch.tags; ++i) {
      for (int64_t j = 0; j < batch.tags; ++j) transposed[j][i] = this->factors[i][j];
    }
  }
};

// Runs forward over one sequence at a time, and remembers the last `memory` steps.
template <typename T>
class Lattice {
 public:
  Lattice(const CrfBatch<T>& batch, const Chain<T>& chain, int64_t memory)
      : batch_(batch),
        chain_(chain),
        tags_(batch.tags),
        width_(chain.factors.width()),
        alphas_(memory, width_),
        weights_(memory, width_),
        sums_(memory, width_),
        memory_(memory) {}

  // Returns the log of the sum over all paths.
  double Forward(int64_t sequence) {
    const int64_t length = batch_.lengths[sequence];
    if (length == 0) return 0;
    const T* scores = batch_.Scores(sequence);
    std::fill(std::copy_n(scores, tags_, alphas_[0]), alphas_[0] + width_, kImpossible);
    int64_t row = 0;
    for (int64_t t = 1; t < length; ++t) {
      const int64_t next = row + 1 == memory_ ? 0 : row + 1;
      Step(row, next, scores + t * tags_);
      row = next;
    }
    const double peak = Weigh(row);
    last_sum_ = 0;
    for (int64_t j = 0; j < tags_; ++j) last_sum_ += weights_[row][j];
    return peak + std::log(last_sum_);
  }

  // Follows Forward on the same sequence, all of which must be remembered. Writes `scale` times the
  // probability of each tag at each step, and adds `scale` times the expected number of each
  // transition unless `d_transitions` is null. `transposed` is that of a TwoWayChain.
  void Backward(int64_t sequence, T scale, const Rows<T>& transposed, T* d_scores,
                T* d_transitions) {
    const int64_t length = batch_.lengths[sequence];
    if (length == 0 || last_sum_ == 0) {
      std::fill_n(d_scores, length * tags_, 0);
      return;
    }
    Rows<T> work(2, width_);
    T *marginals = work[0], *earlier = work[1];
    for (int64_t j = 0; j < width_; ++j) marginals[j] = weights_[length - 1][j] / last_sum_;
    for (int64_t t = length - 1;; --t) {
      for (int64_t j = 0; j < tags_; ++j) d_scores[t * tags_ + j] = scale * marginals[j];
      if (t == 0) break;
      StepBack(t - 1, marginals, earlier, scale, transposed, d_transitions);
      std::swap(marginals, earlier);
    }
    if (length == 1 || d_transitions == nullptr) return;
    for (int64_t i = 0; i < tags_; ++i) {
      Multiply<SumOfProducts>(weights_[0] + i, width_, length - 1, sums_, earlier);
      for (int64_t j = 0; j < tags_; ++j)
        d_transitions[i * tags_ + j] += scale * (chain_.factors[i][j] * earlier[j]);
    }
  }

 private:
  // Sets weights = exp(alpha - peak) and returns the peak.
  double Weigh(int64_t row) {
    const double* alpha = alphas_[row];
    T* weights = weights_[row];
    const double peak = Peak(alpha, width_);
    for (int64_t j = 0; j < width_; j += kLanes<double>)
      StoreRaw(__builtin_convertvector(Load(alpha + j) - peak, Beside<T>), weights + j);
    for (int64_t j = 0; j < width_; j += kLanes<T>) Store(Exp(Load(weights + j)), weights + j);
    return peak;
  }

  void Step(int64_t row, int64_t next, const T* scores) {
    double* alpha = alphas_[next];
    const double* peaks = chain_.peaks[0];
    for (int64_t j = 0; j < tags_; ++j) alpha[j] = scores[j] + peaks[j];
    for (int64_t j = tags_; j < width_; ++j) alpha[j] = kImpossible;

    const double peak = Weigh(row);
    T* sums = sums_[row];
    Multiply<SumOfProducts>(weights_[row], 1, tags_, chain_.factors, sums);
    for (int64_t j = 0; j < width_; j += kLanes<T>) {
      T logs[kLanes<T>];
      Store(Log(Load(sums + j)), logs);
      for (int k = 0; k < kLanes<T>; k += kLanes<double>) {
        const auto log = __builtin_convertvector(LoadRaw<Beside<T>>(logs + k), Vec<double>);
        Store(Load(alpha + j + k) + peak + log, alpha + j + k);
      }
    }
    if (AllTrusted(sums)) return;
    for (int64_t j = 0; j < tags_; ++j) {
      if (sums[j] < kTrusted<T> && scores[j] != kImpossible)
        alpha[j] = scores[j] + TermByTerm(row, j);
    }
  }

  // Shares out the probability of each tag at step `row` + 1 among the tags before it. It leaves
  // probability / sum in place of each trusted sum, and zero in place of the others, whose part
  // of the transitions' gradient it adds at once.
  void StepBack(int64_t row, const T* marginals, T* earlier, T scale, const Rows<T>& transposed,
                T* d_transitions) {
    T* sums = sums_[row];
    doubtful_.clear();
    if (!AllTrusted(sums)) {
      for (int64_t j = 0; j < tags_; ++j) {
        if (sums[j] < kTrusted<T> && marginals[j] > 0) doubtful_.push_back(j);
      }
    }
    Map([](auto share, auto sum) { return sum < kTrusted<T> ? T{0} : share / sum; }, 0, width_,
        sums, marginals, sums);
    Multiply<SumOfProducts>(sums, 1, tags_, transposed, earlier);
    Map([](auto a, auto b) { return a * b; }, 0, width_, earlier, earlier, weights_[row]);
    for (const int64_t j : doubtful_) {
      const double total = TermByTerm(row, j);
      for (int64_t i = 0; i < tags_; ++i) {
        const double exponent = Term(row, i, j) - total;
        if (exponent < kNegligible) continue;
        const T share = marginals[j] * std::exp(exponent);
        earlier[i] += share;
        if (d_transitions) d_transitions[i * tags_ + j] += scale * share;
      }
    }
  }

  bool AllTrusted(const T* sums) const {
    auto negated = Splat<Vec<T>>(-1);
    for (int64_t j = 0; j < width_; j += kLanes<T>) negated = Max(negated, -Load(sums + j));
    return -LargestLane(negated) >= kTrusted<T>;
  }

  double Term(int64_t row, int64_t i, int64_t j) const {
    return alphas_[row][i] + batch_.transitions[i * tags_ + j];
  }

  // The log of the sum over i of exp(Term(row, i, j)).
  double TermByTerm(int64_t row, int64_t j) const {
    double peak = kImpossible, sum = 0;
    for (int64_t i = 0; i < tags_; ++i) peak = std::max(peak, Term(row, i, j));
    if (peak == kImpossible) return peak;
    for (int64_t i = 0; i < tags_; ++i) {
      const double exponent = Term(row, i, j) - peak;
      if (exponent > kNegligible) sum += std::exp(exponent);
    }
    return peak + std::log(sum);
  }

  const CrfBatch<T>& batch_;
  const Chain<T>& chain_;
  const int64_t tags_, width_;
  Rows<double> alphas_;
  Rows<T> weights_;
  Rows<T> sums_;  // Row t is the product of row t of the weights and the chain's factors.
  const int64_t memory_;
  double last_sum_ = 0;
  std::vector<int64_t> doubtful_;
};

template <typename T>
void AddPathGradient(const int64_t* path, int64_t length, int64_t tags, T scale, T* d_scores,
                     T* d_transitions) {
  for (int64_t t = 0; t < length; ++t) {
    d_scores[t * tags + path[t]] += scale;
    if (t > 0) d_transitions[path[t - 1] * tags + path[t]] += scale;
  }
}

}  // namespace

template <Isa kIsa, typename T>
void CrfCpu<kIsa, T>::Values(const CrfBatch<T>& batch, const int64_t* paths, T* values) const {
  const Chain<T> chain(batch);
  const int64_t block = SequencesPerTask(batch.steps, batch.tags);
  threads.For(batch.size, block, [&](int64_t begin, int64_t end) {
    Lattice<T> lattice(batch, chain, 2);
    for (int64_t i = begin; i < end; ++i) {
      const double norm = lattice.Forward(i);
      if (paths == nullptr) {
        values[i] = norm;
      } else {
        values[i] = norm == kImpossible ? norm : batch.PathScore(i, paths + i * batch.steps) - norm;
      }
    }
  });
}

template <Isa kIsa, typename T>
void CrfCpu<kIsa, T>::Gradients(const CrfBatch<T>& batch, const int64_t* paths, const T* d_values,
                                T* d_scores, T* d_transitions) const {
  const int64_t steps = batch.steps, tags = batch.tags;
  const TwoWayChain<T> chain(batch);
  // Each task sums into a matrix of its own. Together those are no larger than the scores, except
  // that a few tasks are always allowed.
  const int64_t most_tasks = std::clamp<int64_t>(batch.size * steps / tags, 4, 256);
  const int64_t block = std::max(SequencesPerTask(steps, tags), CeilDiv(batch.size, most_tasks));
  const int64_t tasks = CeilDiv(batch.size, block);
  Rows<T> parts(tasks, tags * tags);
  threads.For(batch.size, block, [&](int64_t begin, int64_t end) {
    Lattice<T> lattice(batch, chain, Longest(batch.lengths, begin, end));
    T* part = parts[begin / block];
    for (int64_t i = begin; i < end; ++i) {
      T* d_sequence = d_scores + i * steps * tags;
      const int64_t length = batch.lengths[i];
      lattice.Forward(i);
      lattice.Backward(i, paths ? -d_values[i] : d_values[i], chain.transposed, d_sequence, part);
      if (paths) AddPathGradient(paths + i * steps, length, tags, d_values[i], d_sequence, part);
      std::fill(d_sequence + length * tags, d_sequence + steps * tags, 0);
    }
  });
  std::fill_n(d_transitions, tags * tags, 0);
  for (int64_t task = 0; task < tasks; ++task) {
    for (int64_t k = 0; k < tags * tags; ++k) d_transitions[k] += parts[task][k];
  }
}

template <Isa kIsa, typename T>
void CrfCpu<kIsa, T>::Marginals(const CrfBatch<T>& batch, T* marginals) const {
  const int64_t steps = batch.steps, tags = batch.tags;
  const TwoWayChain<T> chain(batch);
  threads.For(batch.size, SequencesPerTask(steps, tags), [&](int64_t begin, int64_t end) {
    Lattice<T> lattice(batch, chain, Longest(batch.lengths, begin, end));
    for (int64_t i = begin; i < end; ++i) {
      T* own = marginals + i * steps * tags;
      lattice.Forward(i);
      lattice.Backward(i, 1, chain.transposed, own, nullptr);
      std::fill(own + batch.lengths[i] * tags, own + steps * tags, 0);
    }
  });
}

template struct CrfCpu<kThisIsa, float>;
template struct CrfCpu<kThisIsa, double>;

}  // namespace tfa
