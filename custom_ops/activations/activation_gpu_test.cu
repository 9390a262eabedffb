#include "custom_ops/activations/activation_gpu.h"
#include "custom_ops/activations/activation_reference.h"
#include "custom_ops/runtime/cuda_testing.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheFormulas) {
  Gpu gpu;
  const CudaLauncher launcher(gpu);
  ForEachKernel([&](auto f, auto tag) {
    using T = typename decltype(tag)::type;
    auto c = Case<T>::WithEdges();
    const int64_t count = c.x.size();
    T *x = gpu.Upload(c.x), *dy = gpu.Upload(c.dy), *y = gpu.Scratch<T>(count);
    launcher.ForEach(count, ForwardStep<decltype(f), T>{f, x, y});
    launcher.ForEach(count, BackwardStep<decltype(f), T>{f, dy, x, dy});
    c.y = gpu.Download(y, count);
    c.dx = gpu.Download(dy, count);
    c.Check(f);
  });
}

}  // namespace
}  // namespace tfa::testing
