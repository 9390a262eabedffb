#include "custom_ops/image/distance_transform/distance_gpu.h"
#include "custom_ops/runtime/cuda_launcher.h"
#include "custom_ops/runtime/kernel.h"

namespace tfa {
namespace {

template <typename T>
struct DistanceKernel {
  explicit DistanceKernel(const Attributes&) {}

  void Compute(Context& context) const {
    const auto images = context.Input<uint8_t>(0);
    const Planes planes = CheckPlanes(images.shape);
    DistanceOnGpu(CudaLauncher(context), planes, images.data, context.Output<T>(0, images.shape));
  }
};

const OnLoad registration([] {
  RegisterKernels<DistanceKernel, Device::kGpu>("Addons>EuclideanDistanceTransform", FloatTypes{},
                                                "dtype");
});

}  // namespace
}  // namespace tfa
