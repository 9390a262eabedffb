#include "custom_ops/image/distance_transform/distance_transform_gpu.h"
#include "custom_ops/image/distance_transform/distance_transform_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  AddDistanceTransformKernels<GpuBackend<DistanceTransformGpu>>(library);
}

}  // namespace tfa
