#include "custom_ops/image/median_filter/median_filter_cpu.h"
#include "custom_ops/image/median_filter/median_filter_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  library.AddOp({"Addons>MedianFilter",
                 {"images: T", "constant_values: T"},
                 {"filtered: T"},
                 {"filter_shape: list(int)", kPaddingAttribute,
                  "T: {uint8, int32, int64, half, bfloat16, float, double}"},
                 LikeInputs<0>});
  // Says where the gradient goes.
  library.AddOp(
      {"Addons>MedianFilterTaps",
       {"images: T", "constant_values: T"},
       {"lower: int32", "upper: int32"},
       {"filter_shape: list(int)", kPaddingAttribute, "T: {half, bfloat16, float, double}"},
       LikeInputs<0, 0>});
  AddMedianFilterKernels<CpuBackend<MedianFilterCpu>>(library);
}

}  // namespace tfa
