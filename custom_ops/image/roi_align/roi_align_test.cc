#include "custom_ops/image/roi_align/roi_align_cpu.h"
#include "custom_ops/image/roi_align/roi_align_gpu.h"
#include "custom_ops/image/roi_align/roi_align_reference.h"

namespace tfa::testing {
namespace {

TFA_TEST(EveryIsaAndTheGpuStepsMatchTheReference) {
  ForEachRoiCase([](auto tag, const auto& c) {
    using T = typename decltype(tag)::type;
    HostMemory memory;
    ForEachIsa([&](auto isa) { c.Check(memory, RoiAlignCpu<isa, T>{NewThreads(2)}); });
    c.Check(memory, RoiAlignGpu<HostLauncher, T>{});
  });
}

TFA_TEST(AHugeBoxHasFewSamplesInTheImage) {
  for (float size = 100; std::isfinite(size); size *= 1.7f) {
    for (const float from : {-size, -size / 3, 0.0f}) {
      const Bins<float> bins(from, size, 50, 7, {1, -1, true});
      int64_t samples = 0;
      for (int i = 0; i < 7; ++i) samples += bins[i].own.end - bins[i].own.begin;
      TFA_EXPECT(samples <= 2 * 51 + 7, samples, " for ", size);
    }
  }
}

}  // namespace
}  // namespace tfa::testing
