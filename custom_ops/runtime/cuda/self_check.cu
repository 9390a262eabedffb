// An op that every CUDA library gets, with which Python tries a host before it trusts it.
// It takes scratch memory, launches steps in order, reads from the device and can be made to fail.
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {
namespace self_test {

struct Reverse {
  const float* from;
  float* to;
  int64_t count;
  float factor;

  TFA_HOST_DEVICE void operator()(int64_t i) const { to[i] = factor * from[count - 1 - i]; }
};

// Gives 6 * x, and refuses an `x` whose last value is negative.
struct SelfTestKernel : Kernel {
  void Compute(Context& context) const override {
    const Tensor<const float> x = context.Input<float>(0);
    const int64_t count = ElementCount(x.shape);
    Require(count > 0, "`x` is empty.");
    float* const y = context.Output<float>(0, x.shape);
    const CudaLauncher launcher(context);
    float* const reversed = launcher.Scratch<float>(count);
    launcher.ForEach(count, Reverse{x.data, reversed, count, 2});
    launcher.ForEach(count, Reverse{reversed, y, count, 3});
    Require(launcher.Read(reversed) >= 0, "The self-test's deliberate error.");
  }
};

}  // namespace self_test

// An op can be declared only once, so it is named after the library's first kernel.
void DeclareSelfTest(Library& library) {
  const std::string op = "Addons>SelfTest" + library.kernels.front().op.substr(strlen("Addons>"));
  library.AddOp({op, {"x: float"}, {"y: float"}, {}, LikeInputs<0>});
  library.AddKernel<self_test::SelfTestKernel>(op, Device::kGpu);
}

}  // namespace tfa
