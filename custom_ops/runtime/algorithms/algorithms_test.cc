#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/algorithms/sort.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

TFA_TEST(DivisorIsExactAroundEveryMultiple) {
  constexpr int64_t kTop = int64_t{1} << 32;
  for (const int64_t by :
       Shape{1, 2, 3, 7, 640, 65537, kTop / 2, kTop / 2 + 1, kTop - 1, kTop, kTop + 1}) {
    for (const int64_t near : Shape{1, by, kTop / 3, kTop - 1, kTop + by, kTop * 99}) {
      for (const int64_t n :
           {near - 1, near, near / by * by, std::max<int64_t>(0, near / by * by - 1)}) {
        const auto [quotient, remainder] = Divisor(by).Split(n);
        TFA_EXPECT(quotient == n / by && remainder == n % by, n, " / ", by);
      }
    }
  }
}

TFA_TEST(BothSortsAreStableForKeysOfAnySize) {
  for (int64_t count = 0; count <= 70; ++count) {
    std::vector<int64_t> keys = Random<int64_t>(count, 0, 7), expected(count);
    for (int64_t& key : keys) key <<= count % 61;
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(),
                     [&](int64_t a, int64_t b) { return keys[a] < keys[b]; });
    const int64_t limit = (int64_t{7} << count % 61) + 1;
    TFA_EXPECT(SortOnHost(keys.data(), count, limit) == expected, count);
    const HostLauncher launcher;
    const auto sorted = SortOnDevice(launcher, keys.data(), count, limit);
    TFA_EXPECT(Shape(sorted.order, sorted.order + count) == expected, count);
    for (int64_t i = 0; i < count; ++i) TFA_EXPECT(sorted.KeyAt(i) == keys[expected[i]], count);
  }
}

TFA_TEST(AnIndexJustOutsideIsFound) {
  for (const int64_t bad : {int64_t{-1}, int64_t{5}, int64_t{1} << 32}) {
    const int64_t ids[] = {0, 4, bad, 9};
    TFA_EXPECT(FindOnHost(ids, 4, IsOutside{5})->value == bad);
    TFA_EXPECT(FindOnDevice(HostLauncher(), ids, 4, IsOutside{5})->value == bad);
  }
}

TFA_TEST(TheSearchOnTheGpuFindsTheFirstBadValue) {
  const float values[] = {0, 1, -INFINITY, 2, NAN};
  TFA_EXPECT(!FindOnDevice(HostLauncher(), values, 2, IsNotFinite{}));
  const auto found = FindOnDevice(HostLauncher(), values, 5, IsNotFinite{});
  TFA_EXPECT(found && found->position == 2 && found->value == -INFINITY);
}

}  // namespace
}  // namespace tfa::testing
