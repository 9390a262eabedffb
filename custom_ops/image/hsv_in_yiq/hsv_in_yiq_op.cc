#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_cpu.h"
#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  library.AddOp({"Addons>AdjustHsvInYiq",
                 {"images: T", "delta_h: float", "scale_s: float", "scale_v: float"},
                 {"output: T"},
                 {"T: {uint8, int8, int16, int32, int64, half, float, double, bfloat16}"},
                 LikeInputs<0>});
  library.AddOp({"Addons>AdjustHsvInYiqGrad",
                 {"gradients: T", "delta_h: float", "scale_s: float", "scale_v: float"},
                 {"backprops: T"},
                 {"T: {half, bfloat16, float, double}"},
                 LikeInputs<0>});
  library.AddOp({"Addons>RandomHsvInYiq",
                 {"images: T", "draws: float", "max_delta_hue: float", "lower_saturation: float",
                  "upper_saturation: float", "lower_value: float", "upper_value: float"},
                 {"output: T"},
                 {"T: {uint8, int8, int16, int32, int64, half, float, double, bfloat16}"},
                 LikeInputs<0>});
  AddHsvInYiqKernels<CpuBackend<HsvInYiqCpu>>(library);
}

}  // namespace tfa
