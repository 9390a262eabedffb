#include "custom_ops/image/rotated_boxes/rotated_boxes_cpu.h"
#include "custom_ops/image/rotated_boxes/rotated_boxes_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {
namespace {

// Python knows more of these shapes, and states it.
StaticShapes Unknown(const StaticShapes&) { return {std::nullopt}; }

}  // namespace

void Declare(Library& library) {
  const char* type = "T: {float, double}";
  library.AddOp({"Addons>RotatedIou", {"boxes1: T", "boxes2: T"}, {"iou: T"}, {type}, Unknown});
  library.AddOp({"Addons>RotatedIouGrad",
                 {"boxes1: T", "boxes2: T", "gradients: T"},
                 {"boxes_gradient: T"},
                 {type, "of_boxes2: bool"},
                 Unknown});
  // max_output_size is a vector of one size.
  library.AddOp({"Addons>RotatedNonMaxSuppression",
                 {"boxes: T", "scores: T", "max_output_size: int32", "iou_threshold: T",
                  "score_threshold: T"},
                 {"selected: int32"},
                 {type},
                 Unknown});
  AddRotatedBoxesKernels<CpuBackend<RotatedBoxesCpu>>(library);
}

}  // namespace tfa
