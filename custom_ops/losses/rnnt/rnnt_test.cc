#include "custom_ops/losses/rnnt/rnnt_cpu.h"
#include "custom_ops/losses/rnnt/rnnt_gpu.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {
namespace {

template <typename T>
struct Case {
  using W = Wide<T>;

  int64_t size, frames, columns, words, blank;
  std::vector<T> logits;
  std::vector<W> upstream;
  std::vector<int64_t> labels, logit_lengths, label_lengths;

  // The lengths run down to 0 and start again. Padding holds NaN and bad labels.
  Case(int64_t size, int64_t frames, int64_t columns, int64_t words, double scale,
       double forbidden = 0)
      : size(size),
        frames(frames),
        columns(columns),
        words(words),
        blank(Uniform(0, words)),
        logits(size * frames * columns * words, Narrow<T>(NAN)),
        upstream(Random<W>(size, -1, 1)),
        labels(size * (columns - 1), -7) {
    for (int64_t i = 0; i < size; ++i) {
      logit_lengths.push_back(frames - i % (frames + 1));
      label_lengths.push_back(columns - 1 - i % columns);
      for (int64_t u = 0; u <= label_lengths[i]; ++u) {
        if (u > 0) labels[i * (columns - 1) + u - 1] = (blank + int64_t(Uniform(1, words))) % words;
        for (int64_t k = 0; k < logit_lengths[i] * words; ++k) {
          logits[At(i, k / words, u) + k % words] =
              Narrow<T>(Uniform(0, 1) < forbidden ? -INFINITY : Uniform(-scale, scale));
        }
      }
    }
  }

  int64_t At(int64_t i, int64_t t, int64_t u) const {
    return ((i * frames + t) * columns + u) * words;
  }

  RnntBatch Batch() const {
    return CheckRnntBatch(HostMemory(), {size, frames, columns, words},
                          {labels.data(), {size, columns - 1}}, {logit_lengths.data(), {size}},
                          {label_lengths.data(), {size}}, blank - words);
  }

  // Calls `check(losses, gradient)` for every instruction set, and for the GPU's steps.
  template <typename Check>
  void RunEverywhere(const Check& check) const {
    const auto run = [&](const auto& rnnt) {
      std::vector<W> losses(size, 99);
      std::vector<RnntNode<W>> nodes(Batch().nodes(), {9, 9, 9, 9});
      std::vector<T> gradient(logits.size(), Narrow<T>(99)), in_place = logits;
      rnnt.Forward(Batch(), logits.data(), losses.data(), nodes.data());
      rnnt.Backward(Batch(), logits.data(), nodes.data(), upstream.data(), gradient.data());
      rnnt.Backward(Batch(), in_place.data(), nodes.data(), upstream.data(), in_place.data());
      check(losses, gradient);
      check(losses, in_place);
    };
    ForEachIsa([&](auto isa) { run(RnntCpu<isa, T>{NewThreads(3)}); });
    run(RnntGpu<HostLauncher, T>{});
  }

  double LogSoftmax(int64_t node, int64_t word) const {
    double peak = -INFINITY, sum = 0;
    for (int64_t k = 0; k < words; ++k) peak = std::max<double>(peak, Widen(logits[node + k]));
    for (int64_t k = 0; k < words; ++k) sum += std::exp(Widen(logits[node + k]) - peak);
    return peak == -INFINITY ? peak : Widen(logits[node + word]) - peak - std::log(sum);
  }

  using Alignment = std::vector<std::pair<int64_t, int64_t>>;  // Each node, and the word it emits.

  void AddAlignments(int64_t i, int64_t t, int64_t u, Alignment start,
                     std::vector<Alignment>& all) const {
    if (t == logit_lengths[i]) {
      if (u == label_lengths[i]) all.push_back(start);
      return;
    }
    start.emplace_back(At(i, t, u), blank);
    AddAlignments(i, t + 1, u, start, all);
    if (u == label_lengths[i]) return;
    start.back().second = labels[i * (columns - 1) + u];
    AddAlignments(i, t, u + 1, start, all);
  }

  // Against every alignment, without any recurrence.
  void Check(double slack) const {
    std::vector<double> losses(size, INFINITY), gradient(logits.size());
    for (int64_t i = 0; i < size; ++i) {
      std::vector<Alignment> all;
      AddAlignments(i, 0, 0, {}, all);
      const auto score = [&](const Alignment& alignment) {
        double total = 0;
        for (const auto& [node, word] : alignment) total += LogSoftmax(node, word);
        return total;
      };
      double best = -INFINITY, sum = 0;
      for (const Alignment& alignment : all) best = std::max(best, score(alignment));
      if (best == -INFINITY) continue;
      for (const Alignment& alignment : all) sum += std::exp(score(alignment) - best);
      losses[i] = -best - std::log(sum);
      for (const Alignment& alignment : all) {
        const double weight = upstream[i] * std::exp(score(alignment) - best) / sum;
        for (const auto& [node, word] : alignment) {
          for (int64_t k = 0; k < words; ++k)
            gradient[node + k] += weight * (std::exp(LogSoftmax(node, k)) - (k == word));
        }
      }
    }
    RunEverywhere([&](const auto& actual_losses, const auto& actual_gradient) {
      ExpectNear(actual_losses, losses, slack, "losses");
      ExpectNear(actual_gradient, gradient, slack, "gradient");
    });
  }
};

TFA_TEST(MatchesEnumerationAtAnyScaleAndWithForbiddenWords) {
  for (const double scale : {1, 30, 1000}) {
    for (const double forbidden : {0.0, 0.2, 0.7}) {
      // A log-probability is rounded in proportion to its size.
      Case<float>(20, 4, 4, 3, scale, forbidden).Check(16 + 2 * scale);
      Case<double>(6, 2, 5, 5, scale, forbidden).Check(16 + 8 * scale);
    }
  }
}

TFA_TEST(EveryWidthOfVocabularyInEveryType) {
  FloatTypes::ForEach([](auto tag) {
    using T = typename decltype(tag)::type;
    for (int64_t words = 2; words < 35; ++words) Case<T>(2, 2, 2, words, 3).Check(32);
    for (const int64_t words : {136, 263}) Case<T>(2, 2, 2, words, 3, 0.1).Check(32);
  });
}

TFA_TEST(EmptyBatchesAndSequences) {
  Case<float>(0, 3, 2, 4, 1).Check(16);
  Case<float>(2, 0, 2, 4, 1).Check(16);
  Case<float>(2, 3, 1, 1, 1).Check(16);
}

TFA_TEST(NanOrInfinityAnywhereSpoilsOnlyItsOwnExample) {
  for (int64_t i = 0; i < 3 * 3 * 5; ++i) {
    Case<float> c(2, 3, 3, 5, 1);
    c.logits[i] = i % 2 ? NAN : INFINITY;
    c.RunEverywhere([&](const auto& losses, const auto& gradient) {
      TFA_EXPECT(std::isnan(losses[0]) && std::isnan(gradient[0]) && std::isfinite(losses[1]), i);
      for (size_t k = c.At(1, 0, 0); k < gradient.size(); ++k)
        TFA_EXPECT(std::isfinite(gradient[k]));
    });
  }
}

TFA_TEST(RejectsLengthsAndLabelsOffByOne) {
  Case<float> c(2, 4, 3, 5, 1);
  const auto rejects = [&](int64_t& slot, int64_t value, const char* name) {
    std::swap(slot, value);
    TFA_EXPECT(Rejects([&] { c.Batch(); }, name), name, slot);
    slot = value;
  };
  for (const int64_t label : {int64_t{-1}, c.words, c.blank})
    rejects(c.labels[2], label, "`labels`");
  for (const int64_t length : {-1, 5}) rejects(c.logit_lengths[1], length, "`logit_lengths`");
  for (const int64_t length : {-1, 3}) rejects(c.label_lengths[1], length, "`label_lengths`");
}

}  // namespace
}  // namespace tfa::testing
