#include "custom_ops/image/separable_filter/separable_filter_cpu.h"
#include "custom_ops/image/separable_filter/separable_filter_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  const char* pixels = "T: {uint8, half, bfloat16, float, double}";
  const char* floats = "T: {half, bfloat16, float, double}";
  // The type that T is computed in: double for double, and otherwise float.
  const char* wide = "W: {float, double}";
  const char* filter_shape = "filter_shape: list(int)";
  library.AddOp({"Addons>SeparableFilter",
                 {"images: T", "vertical: W", "horizontal: W", "constant_values: W"},
                 {"filtered: T"},
                 {kPaddingAttribute, pixels, wide},
                 LikeInputs<0>});
  library.AddOp({"Addons>SeparableFilterGrad",
                 {"gradients: T", "vertical: W", "horizontal: W"},
                 {"backprops: T"},
                 {kPaddingAttribute, floats, wide},
                 LikeInputs<0>});
  library.AddOp({"Addons>SeparableFilterGaussian",
                 {"images: T", "sigma: W", "constant_values: W"},
                 {"filtered: T"},
                 {filter_shape, kPaddingAttribute, pixels, wide},
                 LikeInputs<0>});
  library.AddOp({"Addons>SeparableFilterGaussianGrad",
                 {"gradients: T", "sigma: W"},
                 {"backprops: T"},
                 {filter_shape, kPaddingAttribute, floats, wide},
                 LikeInputs<0>});
  AddSeparableFilterKernels<CpuBackend<SeparableFilterCpu>>(library);
}

}  // namespace tfa
