#include "custom_ops/losses/soft_dtw/soft_dtw_cpu.h"
#include "custom_ops/losses/soft_dtw/soft_dtw_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {
namespace {

StaticShapes LossShapes(const StaticShapes& inputs) {
  const int64_t size = StaticSize(inputs[0], 0);
  return {Shape{size}, Shape{size, kUnknown, kUnknown, kUnknown}};
}

}  // namespace

void Declare(Library& library) {
  std::vector<const char*> inputs = {"x: T", "y: T", "x_lengths: int32", "y_lengths: int32",
                                     "gamma: W"};
  // W is the type that T is computed in.
  const std::vector<const char*> types = {"T: {half, bfloat16, float, double}",
                                          "W: {float, double}"};
  library.AddOp({"Addons>SoftDtw", inputs, {"losses: W", "borders: double"}, types, LossShapes});
  inputs.insert(inputs.end(), {"borders: double", "gradients: W"});
  library.AddOp(
      {"Addons>SoftDtwGrad", inputs, {"x_grad: T", "y_grad: T"}, types, LikeInputs<0, 1>});
  AddSoftDtwKernels<CpuBackend<SoftDtwCpu>>(library);
}

}  // namespace tfa
