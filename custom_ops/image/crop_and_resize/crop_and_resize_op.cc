#include "custom_ops/image/crop_and_resize/crop_and_resize_cpu.h"
#include "custom_ops/image/crop_and_resize/crop_and_resize_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  // Tboxes is double for a double image, and float for any other.
  const char* image = "T: {uint8, half, bfloat16, float, double}";
  const char* boxes = "Tboxes: {float, double}";
  const char* method = "method: {'bilinear', 'nearest'} = 'bilinear'";
  library.AddOp({"Addons>CropAndResize",
                 {"image: T", "boxes: Tboxes", "box_indices: int32", "crop_size: int32",
                  "extrapolation_value: Tboxes"},
                 {"crops: Tboxes"},
                 {image, boxes, method},
                 CropsShape});
  library.AddOp({"Addons>CropAndResizeGradImage",
                 {"image_shape: int64", "boxes: Tboxes", "box_indices: int32", "gradients: Tboxes"},
                 {"image_gradient: Tboxes"},
                 {boxes, method},
                 ImageShape});
  library.AddOp({"Addons>CropAndResizeGradBoxes",
                 {"image: T", "boxes: Tboxes", "box_indices: int32", "gradients: Tboxes"},
                 {"boxes_gradient: Tboxes"},
                 {image, boxes, method},
                 LikeInputs<1>});
  AddCropAndResizeKernels<CpuBackend<CropAndResizeCpu>>(library);
}

}  // namespace tfa
