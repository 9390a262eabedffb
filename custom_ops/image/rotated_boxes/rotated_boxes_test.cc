#include "custom_ops/image/rotated_boxes/rotated_boxes_cpu.h"
#include "custom_ops/image/rotated_boxes/rotated_boxes_gpu.h"
#include "custom_ops/image/rotated_boxes/rotated_boxes_reference.h"

namespace tfa::testing {
namespace {

TFA_TEST(EveryIsaAndTheGpuStepsMatchTheReference) {
  Types<float, double>::ForEach([](auto tag) {
    using W = typename decltype(tag)::type;
    HostMemory memory;
    ForEachIsa([&](auto isa) { CheckRotatedCases<W>(memory, RotatedBoxesCpu<isa, W>{}); });
    CheckRotatedCases<W>(memory, RotatedBoxesGpu<HostLauncher, W>{});
  });
}

TFA_TEST(ABoxMatchesItselfExactly) {
  const std::vector<float> boxes = RandomBoxes<float>(500);
  ForEachIsa([&](auto isa) {
    std::vector<float> iou(500);
    RotatedBoxesCpu<isa, float>{}.Iou(CheckIou({500, 1, 5}, {500, 1, 5}).g, boxes.data(),
                                      boxes.data(), iou.data());
    TFA_EXPECT(iou == std::vector<float>(500, 1));
  });
}

}  // namespace
}  // namespace tfa::testing
