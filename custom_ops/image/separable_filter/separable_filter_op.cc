#include "custom_ops/image/separable_filter/separable_filter_cpu.h"
#include "custom_ops/image/separable_filter/separable_filter_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  // W is the type that T is computed in: double for double, and otherwise float.
  library.AddOp(
      {"Addons>SeparableFilter",
       {"images: T", "vertical: W", "horizontal: W", "constant_values: W"},
       {"filtered: T"},
       {kPaddingAttribute, "T: {uint8, half, bfloat16, float, double}", "W: {float, double}"},
       LikeInputs<0>});
  library.AddOp({"Addons>SeparableFilterGrad",
                 {"gradients: T", "vertical: W", "horizontal: W"},
                 {"backprops: T"},
                 {kPaddingAttribute, "T: {half, bfloat16, float, double}", "W: {float, double}"},
                 LikeInputs<0>});
  AddSeparableFilterKernels<CpuBackend<SeparableFilterCpu>>(library);
}

}  // namespace tfa
