#include "custom_ops/image/resampler/sampling_gpu.h"
#include "custom_ops/image/resampler/sampling_kernels.h"
#include "custom_ops/runtime/cuda_launcher.h"

namespace tfa {
namespace {

struct Gpu {
  static constexpr Device kDevice = Device::kGpu;

  template <typename... Arguments>
  static void Forward(Context& context, Arguments... arguments) {
    LaunchForward(CudaLauncher(context), arguments...);
  }

  template <typename... Arguments>
  static void ForImages(Context& context, Arguments... arguments) {
    LaunchForImages(CudaLauncher(context), arguments...);
  }

  template <typename... Arguments>
  static void ForPoints(Context& context, Arguments... arguments) {
    LaunchForPoints(CudaLauncher(context), arguments...);
  }
};

const OnLoad registration(RegisterSamplingKernels<Gpu>);

}  // namespace
}  // namespace tfa
