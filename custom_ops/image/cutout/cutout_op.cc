#include "custom_ops/image/cutout/cutout_cpu.h"
#include "custom_ops/image/cutout/cutout_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  // An integer `offset` holds centres, and a float one the draws of `random_cutout`.
  library.AddOp({"Addons>Cutout",
                 {"images: T", "mask_size: Tsize", "offset: Toffset", "constant_values: T"},
                 {"output: T"},
                 {"T: {uint8, uint16, half, bfloat16, float, double}", "Tsize: {int32, int64}",
                  "Toffset: {int32, int64, float}"},
                 LikeInputs<0>});
  AddCutoutKernels<CpuBackend<CutoutCpu>>(library);
}

}  // namespace tfa
