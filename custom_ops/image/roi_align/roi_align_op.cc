#include "custom_ops/image/roi_align/roi_align_cpu.h"
#include "custom_ops/image/roi_align/roi_align_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  // Tboxes is double for double images, and float for any others.
  const char* boxes = "Tboxes: {float, double}";
  const char* scale = "spatial_scale: float = 1.0";
  const char* ratio = "sampling_ratio: int = -1";
  const char* aligned = "aligned: bool = true";
  library.AddOp({"Addons>RoiAlign",
                 {"images: T", "boxes: Tboxes", "box_indices: int32", "output_size: int32"},
                 {"output: T"},
                 {"T: {half, bfloat16, float, double}", boxes, scale, ratio, aligned},
                 CropsShape});
  library.AddOp(
      {"Addons>RoiAlignGradImages",
       {"images_shape: int64", "boxes: Tboxes", "box_indices: int32", "gradients: Tboxes"},
       {"images_gradient: Tboxes"},
       {boxes, scale, ratio, aligned},
       ImageShape});
  AddRoiAlignKernels<CpuBackend<RoiAlignCpu>>(library);
}

}  // namespace tfa
