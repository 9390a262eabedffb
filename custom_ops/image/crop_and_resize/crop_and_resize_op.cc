#include "custom_ops/image/crop_and_resize/crop_and_resize_cpu.h"
#include "custom_ops/image/crop_and_resize/crop_and_resize_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {
namespace {

StaticShapes CropsShape(const StaticShapes& inputs) {
  return {Shape{StaticSize(inputs[1], 0), kUnknown, kUnknown, StaticSize(inputs[0], 3)}};
}

StaticShapes ImageShape(const StaticShapes& inputs) {
  return {Shape{kUnknown, kUnknown, kUnknown, StaticSize(inputs[3], 3)}};
}

}  // namespace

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
