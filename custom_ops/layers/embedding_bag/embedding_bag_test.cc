#include "custom_ops/layers/embedding_bag/embedding_bag_cpu.h"
#include "custom_ops/layers/embedding_bag/embedding_bag_gpu.h"
#include "custom_ops/layers/embedding_bag/embedding_bag_reference.h"

namespace tfa::testing {
namespace {

TFA_TEST(EveryIsaAndTheGpuStepsMatchTheReference) {
  ForEachBagCase([](auto tag, const auto& c) {
    using T = typename decltype(tag)::type;
    HostMemory memory;
    ForEachIsa(
        [&](auto isa) { c.Check(memory, EmbeddingBagCpu<isa, T>{NewThreads(3)}, /*pads=*/false); });
    c.Check(memory, EmbeddingBagGpu<HostLauncher, T>{}, /*pads=*/true);
  });
}

TFA_TEST(TheSumsFindTheFirstBadIndexThemselves) {
  for (const int64_t width : {0, 3, 70}) {
    for (const int64_t bad : {int64_t{-1}, int64_t{2000}, INT64_MIN}) {
      BagCase<float> c{{3001, 7, 2000, width, false}};
      c.indices[7 * 1500 + 6] = bad;
      c.indices.back() = INT64_MAX;
      std::vector<float> sums(c.gradients.size());
      const std::string message = Text("got ", bad, " in bag 1500.");
      ForEachIsa([&](auto isa) {
        const auto sum = [&] {
          EmbeddingBagCpu<isa, float>{NewThreads(3)}.Forward(
              c.g, Ids(c.indices.data()), c.table.data(), c.weights.data(), sums.data());
        };
        TFA_EXPECT(Rejects(sum, message.c_str()), Name(isa), width);
      });
    }
  }
}

TFA_TEST(ALargeTableIsDueForHugePagesOnceAndKeepsItsContents) {
  constexpr int64_t kBytes = 16 << 20;
  std::vector<int32_t> table(kBytes / 4);
  std::iota(table.begin(), table.end(), 0);
  TFA_EXPECT(!IsDueForHugePages(table.data(), 1 << 20, 1 << 30));
  for (int call = 1; call < 10; ++call)
    TFA_EXPECT(IsDueForHugePages(table.data(), kBytes, 1 << 18) == (call == 4), call);
  NoteLookUps(table.data() + 1, kBytes - 4, 1 << 30);
  for (int32_t i = 0; i < kBytes / 4; ++i) TFA_EXPECT(table[i] == i, i);
}

TFA_TEST(BadSizesAreRejected) {
  TFA_EXPECT(Rejects([] { CheckBags({3}, {5, 2}, false); }, "`indices`"));
  TFA_EXPECT(Rejects([] { CheckBags({3, 2}, {5}, false); }, "`params`"));
  TFA_EXPECT(Rejects([] { CheckBags({int64_t{1} << 62, 0}, {5, 4}, false); }, "too many"));
}

}  // namespace
}  // namespace tfa::testing
