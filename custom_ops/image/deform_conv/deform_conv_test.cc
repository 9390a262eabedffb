#include "custom_ops/image/deform_conv/deform_conv_cpu.h"
#include "custom_ops/image/deform_conv/deform_conv_gpu.h"
#include "custom_ops/image/deform_conv/deform_conv_reference.h"

namespace tfa::testing {
namespace {

TFA_TEST(EveryIsaAndTheGpuStepsMatchTheReference) {
  ForEachDeformCase([](auto tag, const auto& c) {
    using T = typename decltype(tag)::type;
    HostMemory memory;
    ForEachIsa([&](auto isa) { c.Check(memory, DeformConvCpu<isa, T>{}); });
    c.Check(memory, DeformConvGpu<HostLauncher, T>{});
  });
}

TFA_TEST(TheBandsOfTheImagesGradientChangeNoBit) {
  for (const int batch : {1, 3}) {
    const DeformCase<float> c(GeometryOf({batch, 37, 29, 42}, 2, {3, 3}, {{1, 1}, {1, 1}, {1, 1}}));
    ForEachIsa([&](auto isa) {
      const auto run = [&](const Threads& threads) {
        std::vector<float> gradient(c.images.size(), NAN);
        DeformConvCpu<isa, float>{threads}.ImagesGradient(c.g, {c.offsets.data(), c.mask.data()},
                                                          c.upstream.data(), gradient.data());
        return gradient;
      };
      const auto alone = run(Threads());
      for (const int threads : {2, 3, 16}) TFA_EXPECT(run(NewThreads(threads)) == alone, threads);
    });
  }
}

TFA_TEST(AFractionKeepsItsDigitsFarFromTheOrigin) {
  const Between<float> at = Displace(1 << 30, -0.25f);
  TFA_EXPECT(at.first == (1 << 30) - 1 && at.fraction == 0.75f);
}

TFA_TEST(NanTouchesNoPixel) {
  const Between<float> at = Displace(3, NAN);
  TFA_EXPECT(at.first < -1 && std::isnan(at.fraction));
}

TFA_TEST(SizesThatOverflowAreRejected) {
  const auto rejects = [](Shape images, Shape mask, const char* text) {
    Shape offsets = mask;
    offsets.push_back(2);
    return Rejects([&] { CheckDeform(images, offsets, mask, {{1, 1}, {1, 1}, {0, 0}, true}); },
                   text);
  };
  const int64_t huge = int64_t{1} << 30;
  TFA_EXPECT(rejects({0, INT64_MAX, 1, 1}, {0, 1, 1, 1, 1, 1}, "`images`"));
  TFA_EXPECT(rejects({0, 1, 1, 1}, {0, 1, 1, 1, INT64_MAX, 1}, "`offsets`"));
  TFA_EXPECT(rejects({1, 1, 1, huge}, {1, 1, 1, 1, huge, huge}, "too many"));
}

}  // namespace
}  // namespace tfa::testing
