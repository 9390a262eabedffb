#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_gpu.h"
#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_reference.h"
#include "custom_ops/runtime/testing/gpu.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesYiq) {
  Gpu gpu;
  HsvTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const HsvCase<T> c(1001);
    T* pixels = gpu.Upload(c.pixels);
    HsvInYiqGpu<CudaLauncher, T>{CudaLauncher(gpu)}.Transform(1001, {c.matrix, pixels, pixels});
    c.Check(gpu.Download(pixels, c.pixels.size()));
  });
}

}  // namespace
}  // namespace tfa::testing
