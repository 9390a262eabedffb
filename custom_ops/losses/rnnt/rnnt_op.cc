#include "custom_ops/losses/rnnt/rnnt_cpu.h"
#include "custom_ops/losses/rnnt/rnnt_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {
namespace {

StaticShapes LossShapes(const StaticShapes& inputs) {
  const auto size = [&](int axis) { return StaticSize(inputs[0], axis); };
  return {Shape{size(0)}, Shape{size(0), size(1), size(2), RnntNode<float>::kFields}};
}

}  // namespace

void Declare(Library& library) {
  std::vector<const char*> inputs = {"logits: T", "labels: int64", "logit_lengths: int64",
                                     "label_lengths: int64"};
  // W is the type that T is computed in.
  const std::vector<const char*> attributes = {"T: {half, bfloat16, float, double}",
                                               "W: {float, double}", "blank: int"};
  library.AddOp({"Addons>RnntLoss", inputs, {"losses: W", "lattice: W"}, attributes, LossShapes});
  inputs.insert(inputs.end(), {"lattice: W", "gradients: W"});
  library.AddOp({"Addons>RnntLossGrad", inputs, {"logits_grad: T"}, attributes, LikeInputs<0>});
  AddRnntKernels<CpuBackend<RnntCpu>>(library);
}

}  // namespace tfa
