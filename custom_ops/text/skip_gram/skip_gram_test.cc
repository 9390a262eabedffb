#include "custom_ops/runtime/testing/testing.h"
#include "custom_ops/text/skip_gram/skip_gram_cpu.h"

namespace tfa::testing {
namespace {

using Pairs = std::vector<std::array<int64_t, 2>>;

Pairs List(const SkipGramSpan& span, const Threads& threads = {}, uint64_t position = 0) {
  const SkipGramPairs pairs(threads, span, {1, 2, position});
  Pairs listed(pairs.size(), {-1, -1});
  pairs.ForEach([&](int64_t i, int64_t token, int64_t label) { listed.at(i) = {token, label}; });
  return listed;
}

TFA_TEST(FixedWindowsPairAllTokensWithinReach) {
  for (const int32_t skips : {0, 1, 3, INT32_MAX}) {
    for (const int32_t start : {0, 2, 7, 8, INT32_MAX}) {
      for (const int32_t limit : {-1, 0, 1, 4, INT32_MAX}) {
        for (const bool self : {false, true}) {
          Pairs expected;
          const int64_t end = std::min<int64_t>(7, limit < 0 ? 7 : int64_t{start} + limit);
          for (int64_t i = start; i < end; ++i) {
            for (int64_t j = start; j < end; ++j) {
              if (std::abs(i - j) <= skips && (self || i != j)) expected.push_back({i, j});
            }
          }
          TFA_EXPECT(List(CheckSkipGramSpan({7}, skips, skips, start, limit, self)) == expected);
        }
      }
    }
  }
}

TFA_TEST(RandomWindowsDependOnThePositionAndNotOnThreads) {
  const auto span = CheckSkipGramSpan({20001}, 1, 5, 0, -1, false);
  const Pairs pairs = List(span);
  TFA_EXPECT(Near(pairs.size(), 6 * 20001, 0.02), pairs.size());
  TFA_EXPECT(pairs == List(span, NewThreads(3)));
  TFA_EXPECT(pairs != List(span, {}, 1 << 20));
}

TFA_TEST(RejectsBadArgumentsAndHugeOutputs) {
  TFA_EXPECT(Rejects([] { CheckSkipGramSpan({3}, 1, 1, -1, -1, false); }, "`start`"));
  TFA_EXPECT(Rejects([] { CheckSkipGramSpan({3}, -1, 1, 0, -1, false); }, "`min_skips`"));
  TFA_EXPECT(Rejects([] { CheckSkipGramSpan({3}, 2, 1, 0, -1, false); }, "`min_skips`"));
  TFA_EXPECT(Rejects([] { CheckSkipGramSpan({3, 1}, 1, 1, 0, -1, false); }, "`input_tensor`"));
  const auto all_pairs = [](int64_t count) {
    return SkipGramPairs({}, CheckSkipGramSpan({count}, INT32_MAX, INT32_MAX, 0, -1, true), {});
  };
  TFA_EXPECT(all_pairs(1 << 14).size() == kMostSkipGramPairs);
  TFA_EXPECT(Rejects([&] { all_pairs((1 << 14) + 1); }, "limit"));
}

}  // namespace
}  // namespace tfa::testing
