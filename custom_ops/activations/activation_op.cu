#include "custom_ops/activations/activation_gpu.h"
#include "custom_ops/activations/activation_kernels.h"
#include "custom_ops/runtime/cuda_launcher.h"

namespace tfa {
namespace {

struct Gpu {
  static constexpr Device kDevice = Device::kGpu;

  template <typename Activation, typename T>
  static void Forward(Context& context, Activation activation, int64_t count, const T* x, T* y) {
    LaunchForward(CudaLauncher(context), activation, count, x, y);
  }

  template <typename Activation, typename T>
  static void Backward(Context& context, Activation activation, int64_t count, const T* dy,
                       const T* x, T* dx) {
    LaunchBackward(CudaLauncher(context), activation, count, dy, x, dx);
  }
};

const OnLoad registration(RegisterActivationKernels<Gpu>);

}  // namespace
}  // namespace tfa
