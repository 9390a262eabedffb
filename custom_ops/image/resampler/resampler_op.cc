#include "custom_ops/image/resampler/resampler_cpu.h"
#include "custom_ops/image/resampler/resampler_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  const char* floats = "T: {bfloat16, half, float, double}";
  const char* pixels = "T: {bfloat16, half, float, double, uint8, int32, int64}";
  const char* coordinates = "P: {float, double}";
  const char* layout = "layout: {'xy', 'ij', 'flow'}";

  library.AddOp(
      {"Addons>Resampler", {"data: T", "warp: T"}, {"output: T"}, {floats}, OnePixelPerPoint});
  library.AddOp({"Addons>ResamplerGrad",
                 {"data: T", "warp: T", "grad_output: T"},
                 {"grad_data: T", "grad_warp: T"},
                 {floats},
                 LikeInputs<0, 1>});
  library.AddOp({"Addons>InterpolateBilinear",
                 {"grid: T", "points: P"},
                 {"output: T"},
                 {layout, pixels, coordinates},
                 OnePixelPerBroadcastPoint});
  library.AddOp({"Addons>InterpolateBilinearGrad",
                 {"grid: T", "points: P", "grad_output: T"},
                 {"grad_grid: T", "grad_points: P"},
                 {layout, floats, coordinates},
                 LikeInputs<0, 1>});
  AddTransformOps(library, "Addons>ProjectiveTransform", "interpolation: {'nearest', 'bilinear'}",
                  pixels, floats);
  AddResamplerKernels<CpuBackend<ResamplerCpu>>(library);
}

}  // namespace tfa
