#include "custom_ops/image/distance_transform/distance_transform_cpu.h"
#include "custom_ops/image/distance_transform/distance_transform_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  const char* dtype = "dtype: {bfloat16, half, float, double}";
  library.AddOp({"Addons>EuclideanDistanceTransformV2",
                 {"images: T", "spacing: W"},
                 {"distances: dtype"},
                 {dtype,
                  "T: {bool, uint8, int8, uint16, int16, int32, int64, half, bfloat16, float, "
                  "double}",
                  // The type that `dtype` is computed in: double for double, and otherwise float.
                  "W: {float, double}"},
                 LikeInputs<0>});
  // For stored graphs. A channel without a zero is the greatest finite number.
  library.AddOp({"Addons>EuclideanDistanceTransform",
                 {"images: uint8"},
                 {"transformed_images: dtype"},
                 {dtype},
                 LikeInputs<0>});
  AddDistanceTransformKernels<CpuBackend<DistanceTransformCpu>>(library);
}

}  // namespace tfa
