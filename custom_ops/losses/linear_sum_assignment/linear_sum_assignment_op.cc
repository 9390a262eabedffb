#include "custom_ops/losses/linear_sum_assignment/linear_sum_assignment_cpu.h"
#include "custom_ops/losses/linear_sum_assignment/linear_sum_assignment_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  library.AddOp({"Addons>LinearSumAssignment",
                 {"cost: T", "num_rows: int32", "num_columns: int32"},
                 {"assignment: int32"},
                 {"maximize: bool = false", "T: {float, double}"},
                 [](const StaticShapes& inputs) -> StaticShapes {
                   return {Shape{StaticSize(inputs[0], 0), StaticSize(inputs[0], 1)}};
                 }});
  AddLinearSumAssignmentKernels<CpuBackend<LinearSumAssignmentCpu>>(library);
}

}  // namespace tfa
