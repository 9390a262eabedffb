#include "custom_ops/image/morphology/morphology_cpu.h"
#include "custom_ops/image/morphology/morphology_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  const char* operation = "operation: {'dilation', 'erosion', 'opening', 'closing'}";
  library.AddOp({"Addons>Morphology",
                 {"images: T"},
                 {"results: T"},
                 {operation, "sides: list(int)", "mask: string = ''",
                  "T: {bool, uint8, int8, uint16, int16, uint32, int32, uint64, int64, half, "
                  "bfloat16, float, double}"},
                 LikeInputs<0>});
  library.AddOp(
      {"Addons>MorphologyGrad",
       {"images: T", "gradients: T"},
       {"images_grad: T"},
       {operation, "sides: list(int)", "mask: string = ''", "T: {half, bfloat16, float, double}"},
       LikeInputs<0>});
  AddMorphologyKernels<CpuBackend<MorphologyCpu>>(library);
}

}  // namespace tfa
