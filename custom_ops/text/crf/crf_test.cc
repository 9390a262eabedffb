#include "custom_ops/runtime/testing/either_device.h"
#include "custom_ops/text/crf/crf_cpu.h"
#include "custom_ops/text/crf/crf_gpu.h"

namespace tfa::testing {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <typename T>
struct Results {
  std::vector<T> likelihoods, d_scores, d_transitions, best_scores, marginals;
  std::vector<int32_t> best_paths;
};

template <typename T>
struct Case {
  int64_t size, steps, tags;
  std::vector<T> scores, transitions, upstream;
  std::vector<int64_t> lengths, paths;

  // The lengths run down from `steps` to 0 and start again. Padding holds NaN and bad tags.
  Case(int64_t size, int64_t steps, int64_t tags, double scale, double forbidden = 0)
      : size(size),
        steps(steps),
        tags(tags),
        scores(Random<T>(size * steps * tags, -scale, scale)),
        transitions(Random<T>(tags * tags, -scale, scale)),
        upstream(Random<T>(size, -1, 1)),
        paths(size * steps, -7) {
    for (auto* values : {&scores, &transitions}) {
      for (T& value : *values) value = Uniform(0, 1) < forbidden ? -kInfinity : value;
    }
    for (int64_t i = 0; i < size; ++i) {
      lengths.push_back(steps - i % (steps + 1));
      for (int64_t t = 0; t < lengths[i]; ++t) paths[i * steps + t] = Uniform(0, tags);
      std::fill_n(scores.begin() + (i * steps + lengths[i]) * tags, (steps - lengths[i]) * tags,
                  NAN);
    }
  }

  CrfBatch<T> Batch() const {
    const Tensor<const int64_t> given{paths.data(), {size, steps}};
    return CheckCrfBatch<HostMemory, T>({}, {scores.data(), {size, steps, tags}}, "scores",
                                        {lengths.data(), {size}}, "lengths",
                                        {transitions.data(), {tags, tags}}, &given);
  }

  template <typename U>
  Results<U> Filled(U value) const {
    const std::vector<U> each(size, value);
    return {each, std::vector<U>(scores.size(), value), std::vector<U>(tags * tags, value),
            each, std::vector<U>(scores.size(), value), std::vector<int32_t>(size * steps, value)};
  }

  template <typename Algorithms>
  Results<T> Run(const Algorithms& crf) const {
    auto r = Filled<T>(99);
    crf.Values(Batch(), paths.data(), r.likelihoods.data());
    crf.Gradients(Batch(), paths.data(), upstream.data(), r.d_scores.data(),
                  r.d_transitions.data());
    crf.Marginals(Batch(), r.marginals.data());
    crf.Decode(Batch(), r.best_paths.data(), r.best_scores.data());
    return r;
  }

  Results<T> Run(Isa isa, const Threads& threads) const {
    return WithIsa(isa, [&](auto level) { return Run(CrfCpu<level, T>{threads}); });
  }

  // Calls `check` with the results of every instruction set, and of the GPU's steps.
  template <typename Check>
  void RunEverywhere(Check check) const {
    ForEachIsa([&](Isa isa) { check(Run(isa, Threads())); });
    check(Run(CrfGpu<HostLauncher, T>{}));
  }

  double Score(int64_t i, const std::vector<int64_t>& path) const {
    double total = 0;
    for (int64_t t = 0; t < lengths[i]; ++t) {
      total += scores[(i * steps + t) * tags + path[t]];
      total += t > 0 ? transitions[path[t - 1] * tags + path[t]] : 0;
    }
    return total;
  }

  // Paths whose later tags are lower come first.
  template <typename Visit>
  void ForEachPath(int64_t i, const Visit& visit) const {
    std::vector<int64_t> path(lengths[i] + 1);
    while (path.back() == 0) {
      visit(path);
      for (int64_t t = 0; ++path[t] == tags && t < lengths[i]; ++t) path[t] = 0;
    }
  }

  // Visits every path, without any recurrence.
  Results<double> Enumerate() const {
    auto r = Filled<double>(0);
    for (int64_t i = 0; i < size; ++i) {
      const auto score = [&](const auto& path) { return Score(i, path); };
      const auto count = [&](const std::vector<int64_t>& path, double weight) {
        for (int64_t t = 0; t < lengths[i]; ++t) {
          r.d_scores[(i * steps + t) * tags + path[t]] += upstream[i] * weight;
          if (t > 0) r.d_transitions[path[t - 1] * tags + path[t]] += upstream[i] * weight;
        }
      };
      double best = -kInfinity, sum = 0;
      ForEachPath(i, [&](const auto& path) { best = std::max(best, score(path)); });
      const std::vector<int64_t> given(paths.begin() + i * steps, paths.begin() + (i + 1) * steps);
      count(given, 1);
      r.likelihoods[i] = r.best_scores[i] = best;
      if (best == -kInfinity) continue;
      ForEachPath(i, [&](const auto& path) { sum += std::exp(score(path) - best); });
      ForEachPath(i, [&](const auto& path) {
        const double share = std::exp(score(path) - best) / sum;
        count(path, -share);
        for (int64_t t = 0; t < lengths[i]; ++t)
          r.marginals[(i * steps + t) * tags + path[t]] += share;
      });
      r.likelihoods[i] = score(given) - best - std::log(sum);
    }
    return r;
  }

  void Check() const {
    const auto expected = Enumerate();
    const auto compare = [&](const char* what, const auto& actual, const auto& wanted) {
      for (size_t k = 0; k < actual.size(); ++k) {
        TFA_EXPECT(Near(actual[k], wanted[k], std::is_same_v<T, float> ? 1e-5 : 1e-9), what, " of ",
                   tags, " tags: ", actual[k], " for ", wanted[k]);
      }
    };
    const auto best_paths = Run(Isa::kBaseline, Threads()).best_paths;
    RunEverywhere([&](const Results<T>& actual) {
      TFA_EXPECT(actual.best_paths == best_paths, tags);
      compare("likelihoods", actual.likelihoods, expected.likelihoods);
      compare("d_scores", actual.d_scores, expected.d_scores);
      compare("d_transitions", actual.d_transitions, expected.d_transitions);
      compare("best_scores", actual.best_scores, expected.best_scores);
      compare("marginals", actual.marginals, expected.marginals);
    });
  }

  // Whole scores make sums exact and ties common, so the order must be the very same.
  void CheckTopK(int64_t k) {
    for (auto* values : {&scores, &transitions}) {
      for (T& value : *values) value = std::rint(value);
    }
    std::vector<int32_t> expected_paths(size * k * steps);
    std::vector<T> expected_scores(size * k, -kInfinity);
    for (int64_t i = 0; i < size; ++i) {
      std::vector<std::vector<int64_t>> all;
      ForEachPath(i, [&](const auto& path) {
        if (Score(i, path) > -kInfinity) all.push_back(path);
      });
      std::stable_sort(all.begin(), all.end(),
                       [&](const auto& a, const auto& b) { return Score(i, a) > Score(i, b); });
      for (int64_t n = 0; n < std::min<int64_t>(k, all.size()); ++n) {
        expected_scores[i * k + n] = Score(i, all[n]);
        std::copy_n(all[n].begin(), lengths[i], expected_paths.begin() + (i * k + n) * steps);
      }
    }
    ForEachIsa([&](auto isa) {
      std::vector<int32_t> ranked(size * k * steps, 99);
      std::vector<T> ranked_scores(size * k, 99);
      CrfCpu<isa, T>{NewThreads(3)}.DecodeTopK(Batch(), k, ranked.data(), ranked_scores.data());
      TFA_EXPECT(ranked == expected_paths && ranked_scores == expected_scores, k, " of ", tags);
    });
  }
};

TFA_TEST(MatchesEnumerationAtAnyScaleAndWithForbiddenSteps) {
  for (const double scale : {1, 30, 100, 10000}) {
    for (const double forbidden : {0.0, 0.3, 0.7}) {
      for (int64_t tags = 1; tags <= 4; ++tags) {
        Case<float>(12, 5, tags, scale, forbidden).Check();
        Case<double>(12, 5, tags, scale, forbidden).Check();
      }
    }
  }
}

TFA_TEST(EveryWidthOfTile) {
  for (int64_t tags = 5; tags < 120; tags += tags < 34 ? 1 : 7) {
    Case<float>(3, tags < 20 ? 3 : 2, tags, 3, 0.1).Check();
    Case<double>(1, 2, tags, 3).Check();
  }
}

// The CPU's doubles stand in for an enumeration of too many paths.
TFA_TEST(GpuFloatsKeepTheirDigitsOnLongSequencesOfManyTags) {
  for (const auto& [steps, tags] : {std::pair{2000, 5}, {60, 37}, {12, 301}}) {
    for (const double scale : {3, 100, 10000}) {
      const Case<float> c(2, steps, tags, scale, 0.02);
      Case<double> wide(2, steps, tags, scale);
      wide.scores.assign(c.scores.begin(), c.scores.end());
      wide.transitions.assign(c.transitions.begin(), c.transitions.end());
      wide.upstream.assign(c.upstream.begin(), c.upstream.end());
      wide.paths = c.paths;
      const auto expected = wide.Run(Isa::kBaseline, Threads());
      const auto actual = c.Run(CrfGpu<HostLauncher, float>{});
      ExpectNear(actual.likelihoods, expected.likelihoods, 16, "likelihoods");
      ExpectNear(actual.marginals, expected.marginals, 128, "marginals");
      ExpectNear(actual.d_transitions, expected.d_transitions, 1024, "d_transitions");
    }
  }
}

TFA_TEST(AHugePenaltyActsAsAForbiddenStep) {
  for (const float penalty : {-1e9f, -1e30f, std::numeric_limits<float>::lowest()}) {
    Case<float> c(6, 5, 4, 60);
    for (const int64_t at : {1, 5, 9, 13, 6, 11}) c.transitions[at] = penalty;
    for (size_t at = 2; at < c.scores.size(); at += 7) c.scores[at] = penalty;
    const auto expected = c.Enumerate();
    c.RunEverywhere([&](const Results<float>& r) {
      ExpectNear(r.marginals, expected.marginals, 64, "marginals");
      ExpectNear(r.d_transitions, expected.d_transitions, 64, "d_transitions");
    });
  }
}

TFA_TEST(TopKIsTheStartOfAllPathsInOrder) {
  for (const int64_t k : {1, 2, 7, 300}) {
    for (const double forbidden : {0.0, 0.3}) {
      for (const double scale : {0, 2, 100}) {
        for (int64_t tags = 1; tags <= 4; ++tags)
          Case<float>(10, 4, tags, scale, forbidden).CheckTopK(k);
        Case<float>(2, 2, 37, scale, forbidden).CheckTopK(k);
        Case<double>(3, 3, 9, scale, forbidden).CheckTopK(k);
      }
    }
    Case<float>(0, 3, 2, 1).CheckTopK(k);
    Case<float>(2, 0, 2, 1).CheckTopK(k);
  }
}

TFA_TEST(EmptyBatchesAndSequences) {
  Case<float>(0, 3, 2, 1).Check();
  Case<float>(2, 0, 2, 1).Check();
}

TFA_TEST(ThreadsChangeNoBit) {
  const Case<float> c(70, 50, 19, 3);
  ForEachIsa([&](Isa isa) {
    const auto one = c.Run(isa, Threads()), many = c.Run(isa, NewThreads(3));
    TFA_EXPECT(one.likelihoods == many.likelihoods && one.best_paths == many.best_paths);
    TFA_EXPECT(one.d_scores == many.d_scores && one.d_transitions == many.d_transitions);
  });
}

TFA_TEST(NanOrInfinitySpoilsOnlyItsOwnSequence) {
  for (const float bad : {NAN, INFINITY}) {
    Case<float> c(2, 4, 3, 1);
    const auto clean = c.Run(Isa::kBaseline, Threads());
    c.scores[4] = bad;
    c.RunEverywhere([&](const Results<float>& r) {
      TFA_EXPECT(std::isnan(r.likelihoods[0]) && std::isnan(r.best_scores[0]));
      TFA_EXPECT(Near(r.likelihoods[1], clean.likelihoods[1], 1e-5));
      TFA_EXPECT(Near(r.d_scores[12], clean.d_scores[12], 1e-5));
      TFA_EXPECT(r.best_scores[1] == clean.best_scores[1]);
    });
  }
}

TFA_TEST(NanOrInfinityInTheTransitionsSpoilsWhatHasTwoSteps) {
  for (const float bad : {NAN, INFINITY}) {
    Case<float> c(2, 2, 3, 1);
    c.transitions[4] = bad;
    c.RunEverywhere([&](const Results<float>& r) {
      TFA_EXPECT(std::isnan(r.likelihoods[0]) && std::isnan(r.d_scores[0]));
      TFA_EXPECT(std::isfinite(r.likelihoods[1]) && std::isfinite(r.d_scores[6]));
    });
  }
}

TFA_TEST(RejectsLengthsAndTagsOffByOne) {
  Case<float> c(2, 4, 3, 1);
  for (const int64_t tag : {-1, 3}) {
    c.paths[3] = tag;
    TFA_EXPECT(Rejects([&] { c.Batch(); }, Text("got ", tag, " at [0, 3]").c_str()));
  }
  c.paths[3] = 0;
  for (const int64_t length : {-1, 5}) {
    c.lengths[1] = length;
    TFA_EXPECT(Rejects([&] { c.Batch(); }, "`lengths`"));
  }
}

}  // namespace
}  // namespace tfa::testing
