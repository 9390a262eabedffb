#include "custom_ops/activations/activation/activation_cpu.h"
#include "custom_ops/activations/activation/activation_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {
namespace {

void AddOps(Library& library, const std::string& op, std::vector<const char*> attributes = {}) {
  attributes.push_back("T: {half, bfloat16, float, double}");
  library.AddOp({op, {"features: T"}, {"activations: T"}, attributes, LikeInputs<0>});
  library.AddOp(
      {op + "Grad", {"gradients: T", "features: T"}, {"backprops: T"}, attributes, LikeInputs<1>});
}

}  // namespace

void Declare(Library& library) {
  // A float attribute has 32 bits. `float64_bounds`, if given, overrides with two doubles' bits.
  for (const char* op : {"Addons>Hardshrink", "Addons>Softshrink"})
    AddOps(library, op,
           {"lower: float = -0.5", "upper: float = 0.5", "float64_bounds: list(int) = []"});
  for (const char* op : {"Addons>Tanhshrink", "Addons>Lisht", "Addons>Mish"}) AddOps(library, op);
  AddOps(library, "Addons>Gelu", {"approximate: bool = true"});
  AddActivationKernels<CpuBackend<ActivationCpu>>(library);
}

}  // namespace tfa
