#include "custom_ops/activations/activation/activation_gpu.h"
#include "custom_ops/activations/activation/activation_reference.h"
#include "custom_ops/runtime/testing/gpu.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheFormulas) {
  Gpu gpu;
  ForEachKernel([&](auto f, auto tag) {
    using T = typename decltype(tag)::type;
    auto c = Case<T>::WithEdges();
    const int64_t count = c.x.size();
    T *x = gpu.Upload(c.x), *dy = gpu.Upload(c.dy), *y = gpu.Scratch<T>(count);
    // The first call takes whole packs, and the second is misaligned.
    const int64_t split = count / 16 * 8 + 1;
    for (const auto& [at, size] : {std::pair<int64_t, int64_t>{0, split}, {split, count - split}}) {
      const ActivationGpu<CudaLauncher, T> steps{CudaLauncher(gpu)};
      steps.Forward(f, size, x + at, y + at);
      steps.Backward(f, size, dy + at, x + at, dy + at);
    }
    c.y = gpu.Download(y, count);
    c.dx = gpu.Download(dy, count);
    c.Check(f);
  });
}

}  // namespace
}  // namespace tfa::testing
