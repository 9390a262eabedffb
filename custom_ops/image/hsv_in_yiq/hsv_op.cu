#include "custom_ops/image/hsv_in_yiq/hsv_kernels.h"
#include "custom_ops/runtime/cuda_launcher.h"

namespace tfa {
namespace {

struct Gpu {
  static constexpr Device kDevice = Device::kGpu;

  template <typename T>
  static void Run(Context& context, int64_t pixels, const PixelStep<T>& step) {
    CudaLauncher(context).ForEach(pixels, step);
  }
};

const OnLoad registration(RegisterHsvKernels<Gpu>);

}  // namespace
}  // namespace tfa
