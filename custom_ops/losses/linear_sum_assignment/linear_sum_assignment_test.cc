#include <numeric>

#include "custom_ops/losses/linear_sum_assignment/linear_sum_assignment_cpu.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

// Solves a problem that has NaN around it. Every instruction set must give the same answer.
template <typename T>
std::vector<int32_t> Solve(int32_t rows, int32_t columns, const std::vector<T>& cost,
                           bool maximize = false) {
  const Problems problem{1, rows + 1, columns + 2, &rows, &columns};
  std::vector<T> padded(problem.rows * problem.columns, NAN);
  for (int i = 0; i < rows; ++i)
    std::copy_n(cost.begin() + i * columns, columns, padded.begin() + i * problem.columns);
  std::vector<int32_t> first;
  ForEachIsa([&](auto isa) {
    std::vector<int32_t> found(problem.rows, 99);
    LinearSumAssignmentCpu<isa, T>{}.Solve(problem, padded.data(), maximize, found.data());
    TFA_EXPECT(first.empty() || found == first, Name(isa));
    first = found;
  });
  TFA_EXPECT(first.back() == -1);
  first.pop_back();
  return first;
}

// The least total, by a table over the subsets of the shorter side.
template <typename T>
double LeastTotal(int rows, int columns, const std::vector<T>& cost) {
  const int few = std::min(rows, columns);
  std::vector<double> best(1 << few, INFINITY);
  best[0] = 0;
  for (int j = 0; j < std::max(rows, columns); ++j) {
    for (int set = best.size() - 1; set > 0; --set) {
      for (int i = 0; i < few; ++i) {
        const double pair = cost[rows <= columns ? i * columns + j : j * columns + i];
        if (set >> i & 1) best[set] = std::min(best[set], best[set ^ 1 << i] + pair);
      }
    }
  }
  return best.back();
}

template <typename T>
void Check(int rows, int columns, double spread, double forbidden) {
  std::vector<T> cost(rows * columns), gain;
  for (T& pair : cost) {
    pair = Uniform(0, 1) < forbidden ? INFINITY : std::floor(Uniform(-spread, spread));
    gain.push_back(-pair);
  }
  const double expected = LeastTotal(rows, columns, cost);
  if (expected == INFINITY) {
    TFA_EXPECT(Rejects([&] { Solve(rows, columns, cost); }, "infeasible"));
    return;
  }
  const auto found = Solve(rows, columns, cost);
  TFA_EXPECT(found == Solve(rows, columns, gain, true));
  std::vector<int> uses(columns);
  double total = 0;
  for (int i = 0; i < rows; ++i) {
    if (found[i] < 0) continue;
    TFA_EXPECT(found[i] < columns && ++uses[found[i]] == 1);
    total += cost[i * columns + found[i]];
  }
  TFA_EXPECT(std::accumulate(uses.begin(), uses.end(), 0) == std::min(rows, columns));
  TFA_EXPECT(total == expected, rows, " by ", columns, ": ", total, " for ", expected);
}

TFA_TEST(IsOptimalForEveryWidthWithTiesAndForbiddenPairs) {
  for (int few : {0, 1, 2, 5, 8}) {
    for (int many = few; many <= 35; ++many) {
      for (double forbidden : {0.0, 0.7}) {
        Check<float>(few, many, 2, forbidden), Check<float>(many, few, 1000, forbidden);
        Check<double>(many, few, 2, forbidden), Check<double>(few, many, 1000, forbidden);
      }
    }
  }
}

TFA_TEST(FollowsLongPaths) {
  // By the rearrangement inequality, the least sum of products pairs opposite ends.
  constexpr int kSide = 70;
  std::vector<float> cost;
  for (int k = 0; k < kSide * kSide; ++k) cost.push_back((k / kSide + 1) * (k % kSide + 1));
  const auto found = Solve(kSide, kSide, cost);
  for (int i = 0; i < kSide; ++i) TFA_EXPECT(found[i] == kSide - 1 - i);
}

TFA_TEST(TheGreatestDoublesDoNotOverflow) {
  const double most = std::numeric_limits<double>::max();
  TFA_EXPECT((Solve<double>(2, 2, {-most, most, -most, most / 2}) == std::vector{0, 1}));
  TFA_EXPECT((Solve<double>(2, 2, {-most, most / 2, -most, most}) == std::vector{1, 0}));
}

TFA_TEST(RefusesNanAndTheWrongInfinityAnywhere) {
  for (int at = 0; at < 2 * 19; ++at) {
    std::vector<float> cost(2 * 19, 1);
    for (float bad : {NAN, -INFINITY}) {
      cost[at] = bad;
      TFA_EXPECT(Rejects([&] { Solve(2, 19, cost); }, "`cost` must not hold NaN or -inf"));
      cost[at] = -bad;
      TFA_EXPECT(Rejects([&] { Solve(19, 2, cost, true); }, "`cost` must not hold NaN or inf"));
    }
  }
}

TFA_TEST(AProblemDoesNotDependOnItsBatch) {
  constexpr int kBatch = 60, kSide = 30;
  const auto cost = Random<float>(kBatch * kSide * kSide, 0, 1);
  const auto rows = Random<int32_t>(kBatch, 0, kSide), columns = Random<int32_t>(kBatch, 0, kSide);
  const LinearSumAssignmentCpu<Isa::kBaseline, float> loops{NewThreads(3)};
  std::vector<int32_t> together(kBatch * kSide), apart = together;
  loops.Solve({kBatch, kSide, kSide, &rows[0], &columns[0]}, &cost[0], false, &together[0]);
  for (int b = 0; b < kBatch; ++b) {
    loops.Solve({1, kSide, kSide, &rows[b], &columns[b]}, &cost[b * kSide * kSide], false,
                &apart[b * kSide]);
  }
  TFA_EXPECT(together == apart);
}

}  // namespace
}  // namespace tfa::testing
