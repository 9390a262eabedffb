#include "custom_ops/image/rotated_boxes/rotated_boxes_gpu.h"
#include "custom_ops/image/rotated_boxes/rotated_boxes_reference.h"
#include "custom_ops/runtime/testing/gpu.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheReference) {
  Types<float, double>::ForEach([](auto tag) {
    using W = typename decltype(tag)::type;
    Gpu gpu;
    CheckRotatedCases<W>(gpu, RotatedBoxesGpu<CudaLauncher, W>{CudaLauncher(gpu)});
  });
}

}  // namespace
}  // namespace tfa::testing
