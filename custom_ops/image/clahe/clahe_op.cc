#include "custom_ops/image/clahe/clahe_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  library.AddOp({"Addons>Clahe",
                 {"images: T", "clip_limit: double"},
                 {"output: T"},
                 {"grid_shape: list(int)", "T: {uint8, uint16}"},
                 LikeInputs<0>});
  AddClaheKernels<CpuBackend<ClaheCpu>>(library);
}

}  // namespace tfa
