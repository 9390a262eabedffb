#include "custom_ops/image/distance_transform/distance_transform_cpu.h"
#include "custom_ops/image/distance_transform/distance_transform_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  library.AddOp({"Addons>EuclideanDistanceTransform",
                 {"images: uint8"},
                 {"transformed_images: dtype"},
                 {"dtype: {bfloat16, half, float, double}"},
                 LikeInputs<0>});
  AddDistanceTransformKernels<CpuBackend<DistanceTransformCpu>>(library);
}

}  // namespace tfa
