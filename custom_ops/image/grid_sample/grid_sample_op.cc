#include "custom_ops/image/grid_sample/grid_sample_cpu.h"
#include "custom_ops/image/grid_sample/grid_sample_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  const char* floats = "T: {float, double}";
  const std::vector<const char*> options{"mode: {'nearest', 'bilinear', 'bicubic'}",
                                         "padding_mode: {'zeros', 'border', 'reflection'}",
                                         "align_corners: bool", floats};
  const std::vector<const char*> backward{"images: T", "grid: T", "grad_output: T"};
  library.AddOp({"Addons>GridSample",
                 {"images: T", "grid: T"},
                 {"output: T"},
                 options,
                 OnePixelPerGridPoint});
  library.AddOp(
      {"Addons>GridSampleGradImages", backward, {"grad_images: T"}, options, LikeInputs<0>});
  library.AddOp({"Addons>GridSampleGradGrid", backward, {"grad_grid: T"}, options, LikeInputs<1>});
  AddTransformOps(library, "Addons>BicubicTransform", "interpolation: {'bicubic'}",
                  "T: {float, double, uint8}", floats);
  AddGridSampleKernels<CpuBackend<GridSampleCpu>>(library);
}

}  // namespace tfa
