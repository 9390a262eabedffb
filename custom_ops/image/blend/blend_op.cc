#include "custom_ops/image/blend/blend_cpu.h"
#include "custom_ops/image/blend/blend_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {
namespace {

StaticShapes BlendShapes(const StaticShapes& inputs) {
  if (!(inputs[0] && inputs[1] && inputs[2])) return {std::nullopt};
  return {BlendedShape(*inputs[0], *inputs[1], *inputs[2])};
}

}  // namespace

void Declare(Library& library) {
  library.AddOp({"Addons>Blend",
                 {"image1: T", "image2: T", "factor: float"},
                 {"output: float"},
                 {"T: {uint8, uint16, half, bfloat16, float, double}"},
                 BlendShapes});
  AddBlendKernels<CpuBackend<BlendCpu>>(library);
}

}  // namespace tfa
