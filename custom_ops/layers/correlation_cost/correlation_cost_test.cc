#include "custom_ops/layers/correlation_cost/correlation_cost_cpu.h"
#include "custom_ops/layers/correlation_cost/correlation_cost_gpu.h"
#include "custom_ops/layers/correlation_cost/correlation_cost_reference.h"

namespace tfa::testing {
namespace {

TFA_TEST(EveryIsaAndTheGpuStepsMatchTheReference) {
  ForEachCorrelationCase([](auto tag, const auto& c) {
    using T = typename decltype(tag)::type;
    HostMemory memory;
    ForEachIsa([&](auto isa) { c.Check(memory, CorrelationCostCpu<isa, T>{}); });
    c.Check(memory, CorrelationCostGpu<HostLauncher, T>{});
  });
}

TFA_TEST(SeveralBlocksOnSeveralThreads) {
  const CorrelationCase<float> c{{1, 2, 1, 1, 2, true}, 21, 33, 67};
  HostMemory memory;
  WithIsa(BestIsa(),
          [&](auto isa) { c.Check(memory, CorrelationCostCpu<isa, float>{NewThreads(3)}); });
}

TFA_TEST(BadSettingsAndSizesAreRejected) {
  const auto rejects = [](CorrelationSettings s, Shape a, const char* text) {
    return Rejects([&] { CheckCorrelation(s, a, a); }, text);
  };
  const Shape fine = {1, 5, 5, 2};
  TFA_EXPECT(rejects({2, 1, 1, 1, 1}, fine, "`kernel_size`"));
  TFA_EXPECT(rejects({1, -1, 1, 1, 1}, fine, "`max_displacement`"));
  TFA_EXPECT(rejects({1, 128, 1, 1, 128}, fine, "`max_displacement`"));
  TFA_EXPECT(rejects({1, 1, 0, 1, 1}, fine, "`stride_1`"));
  TFA_EXPECT(rejects({1, 1, 1, 0, 1}, fine, "`stride_2`"));
  TFA_EXPECT(rejects({1, 1, 1, 1, INT64_MAX}, fine, "`pad`"));
  TFA_EXPECT(rejects({1, 3, 1, 1, 0}, fine, "too small"));
  TFA_EXPECT(rejects({1, 1, 1, 1, 1}, {5, 5, 2}, "rank 4"));
  TFA_EXPECT(rejects({1, 1, 1, 1, 1}, {1, 5, 5, 0}, "positive"));
  TFA_EXPECT(rejects({1, 1, 1, 1, 9}, {0, INT64_MAX, 1, 1}, "`input_a`"));
}

}  // namespace
}  // namespace tfa::testing
