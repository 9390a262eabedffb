#include <atomic>

#include "custom_ops/runtime/simd/simd.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

TFA_TEST(LoopVisitsEachIndexOnceInFixedBlocks) {
  for (const int threads : {1, 2, 7}) {
    for (const int64_t total : {0, 1, 9, 10, 11, 1000}) {
      std::vector<std::atomic<int>> visits(total);
      NewThreads(threads).For(total, 10, [&](int64_t begin, int64_t end) {
        TFA_EXPECT(begin % 10 == 0 && end == std::min(begin + 10, total));
        for (int64_t i = begin; i < end; ++i) ++visits[i];
      });
      for (const auto& count : visits) TFA_EXPECT(count == 1);
    }
  }
}

TFA_TEST(LoopEndsWhenThePoolNeverRuns) {
  std::vector<std::function<void()>> queued;
  int64_t sum = 0;
  Threads(4, [&](auto task) { queued.push_back(task); }).For(100, 1, [&](int64_t i, int64_t) {
    sum += i;
  });
  TFA_EXPECT(queued.size() == 3 && sum == 4950);
  for (const auto& late : queued) late();
  TFA_EXPECT(sum == 4950);
}

TFA_TEST(LoopReportsItsFirstError) {
  const auto body = [](int64_t i, int64_t) { Require(i < 37, "bad ", i, "."); };
  for (const int threads : {1, 5})
    TFA_EXPECT(Rejects([&] { NewThreads(threads).For(500, 1, body); }, "bad 37."));
}

TFA_TEST(SizesThatOverflowOrExceedMemoryAreRefused) {
  TFA_EXPECT(ElementCount({3, 0, 5}) == 0 && ElementCount({}) == 1 && ElementCount({3, 5}) == 15);
  TFA_EXPECT(Rejects([] { ElementCount({1LL << 32, 0, 1LL << 31}); }, "too many"));
  TFA_EXPECT(Rejects([] { ElementCount({2, -1}); }, "[2, -1]"));
  TFA_EXPECT(Catch([] { RequireFitsInMemory({1LL << 50}, 4); }).code == Code::kResourceExhausted);
}

template <typename T>
void CheckRounding(int fraction_bits, int bias, uint16_t infinity) {
  for (uint16_t bits = 0; bits < infinity; ++bits) {
    const int exponent = bits >> fraction_bits, fraction = bits & ((1 << fraction_bits) - 1);
    const double step = std::ldexp(1.0, std::max(exponent, 1) - bias - fraction_bits);
    const float value = (fraction + (exponent > 0 ? 1 << fraction_bits : 0)) * step;
    TFA_EXPECT(Widen(T{bits}) == value && Narrow<T>(-value).bits == (bits | 0x8000), bits);
    const float tie = value + step / 2;
    TFA_EXPECT(Narrow<T>(tie).bits == bits + bits % 2, bits);
    TFA_EXPECT(Narrow<T>(std::nextafter(tie, 0.0f)).bits == bits, bits);
    TFA_EXPECT(Narrow<T>(std::nextafter(tie, INFINITY)).bits == bits + 1, bits);
  }
  TFA_EXPECT(Widen(Narrow<T>(INFINITY)) == INFINITY && std::isnan(Widen(Narrow<T>(NAN))));
}

TFA_TEST(HalfRoundsToNearestEven) { CheckRounding<Half>(10, 15, 0x7c00); }

TFA_TEST(BFloat16RoundsToNearestEven) { CheckRounding<BFloat16>(7, 127, 0x7f80); }

TFA_TEST(IntegersRoundAndSaturate) {
  const std::pair<float, int> cases[] = {{-3, 0},      {0.5, 0},    {1.5, 2},
                                         {254.6, 255}, {1e30, 255}, {NAN, 0}};
  for (const auto& [value, expected] : cases) {
    uint8_t stored[kLanes<uint8_t>];
    Store(Splat<Vec<float>>(value), stored);
    TFA_EXPECT(Narrow<uint8_t>(value) == expected && stored[1] == expected, value);
  }
  TFA_EXPECT(Narrow<int64_t>(1e300) == INT64_MAX && Narrow<int8_t>(-200) == -128);
}

TFA_TEST(VectorExpIsAccurateRelativeToItsResult) {
  for (float x = -87; x < 88; x += 0.0037f) {
    const auto v = Splat<Vec<float>>(x);
    TFA_EXPECT(Near(Exp(v)[0] / std::exp(double{x}), 1, 2e-7), x);
    TFA_EXPECT(Near(Expm1(v)[0] / std::expm1(double{x}), 1, 3e-7), x);
  }
  TFA_EXPECT(Exp(Splat<Vec<float>>(-INFINITY))[0] == 0 &&
             std::isnan(Exp(Splat<Vec<float>>(NAN))[0]));
}

}  // namespace
}  // namespace tfa::testing
