#include "custom_ops/image/sharpness/sharpness_cpu.h"
#include "custom_ops/image/sharpness/sharpness_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  library.AddOp({"Addons>Sharpness",
                 {"image: T", "factor: Tfactor"},
                 {"output: T"},
                 {"T: {uint8, uint16, half, bfloat16, float, double}", "Tfactor: {float, double}"},
                 LikeInputs<0>});
  library.AddOp({"Addons>SharpnessGrad",
                 {"gradients: T", "factor: Tfactor"},
                 {"backprops: T"},
                 {"T: {half, bfloat16, float, double}", "Tfactor: {float, double}"},
                 LikeInputs<0>});
  AddSharpnessKernels<CpuBackend<SharpnessCpu>>(library);
}

}  // namespace tfa
