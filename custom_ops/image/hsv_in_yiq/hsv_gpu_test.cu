#include "custom_ops/image/hsv_in_yiq/hsv_reference.h"
#include "custom_ops/runtime/cuda_testing.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesYiq) {
  Gpu gpu;
  HsvTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const HsvCase<T> c(1001);
    T* pixels = gpu.Upload(c.pixels);
    CudaLauncher(gpu).ForEach(1001, PixelStep<T>{c.matrix, pixels, pixels});
    c.Check(gpu.Download(pixels, c.pixels.size()));
  });
}

}  // namespace
}  // namespace tfa::testing
