#include "custom_ops/image/crop_and_resize/crop_and_resize_cpu.h"
#include "custom_ops/image/crop_and_resize/crop_and_resize_gpu.h"
#include "custom_ops/image/crop_and_resize/crop_and_resize_reference.h"

namespace tfa::testing {
namespace {

TFA_TEST(EveryIsaAndTheGpuStepsMatchTheReference) {
  ForEachCropCase([](auto tag, const auto& c) {
    using T = typename decltype(tag)::type;
    HostMemory memory;
    ForEachIsa([&](auto isa) { c.Check(memory, CropAndResizeCpu<isa, T>{}); });
    c.Check(memory, CropAndResizeGpu<HostLauncher, T>{});
  });
}

TFA_TEST(OverlappingBoxesInOneImageGiveTheSameBitsOnAnyThreads) {
  for (const int channels : {3, 21, 300}) {
    const CropCase<float> c({1, 37, 29, channels, channels < 100 ? 2000 : 200, 7, 6, false});
    const Boxes<float> boxes{c.corners.data(), c.images.data()};
    ForEachIsa([&](auto isa) {
      const auto run = [&](const Threads& threads) {
        std::vector<float> image(c.image.size()), corners(c.corners.size());
        const CropAndResizeCpu<isa, float> crop{threads};
        crop.ImageGradient(c.g, boxes, c.gradients.data(), image.data());
        crop.BoxesGradient(c.g, c.image.data(), boxes, c.gradients.data(), corners.data());
        return std::pair(image, corners);
      };
      const auto alone = run(Threads());
      for (const int threads : {2, 3, 16}) TFA_EXPECT(run(NewThreads(threads)) == alone, threads);
    });
  }
}

TFA_TEST(ASampleStaysInsideAnImageWiderThanFloatCounts) {
  const int64_t width = (1 << 25) + 4;
  for (const bool nearest : {false, true}) {
    const Tap<float> tap = Axis<float>(0, 1, width, 2, nearest)[1];
    TFA_EXPECT(tap.low == width - 1 && tap.high == width - 1);
  }
}

TFA_TEST(BadSizesAreRejected) {
  const auto rejects = [](Shape image, Shape boxes, Shape indices, Shape size, const char* text) {
    return Rejects([&] { CheckCrop(image, boxes, indices, size, false); }, text);
  };
  TFA_EXPECT(rejects({4, 4, 1}, {1, 4}, {1}, {2, 2}, "`image`"));
  TFA_EXPECT(rejects({1, 0, 4, 1}, {1, 4}, {1}, {2, 2}, "`image`"));
  TFA_EXPECT(rejects({1, 4, 4, 1}, {1, 3}, {1}, {2, 2}, "`boxes`"));
  TFA_EXPECT(rejects({1, 4, 4, 1}, {1, 4}, {2}, {2, 2}, "`box_indices`"));
  TFA_EXPECT(rejects({1, 4, 4, 1}, {1, 4}, {1}, {2, 0}, "`crop_size`"));
  TFA_EXPECT(rejects({1, 4, 4, 8}, {1, 4}, {1}, {INT32_MAX, INT32_MAX}, "too many"));
}

}  // namespace
}  // namespace tfa::testing
