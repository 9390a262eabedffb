// Tells `python -m tensorflow_addons` what the kernels would use. Not for models.
#include "custom_ops/runtime/isa.h"
#include "custom_ops/runtime/kernel.h"
#include "custom_ops/runtime/schema.h"
#include "custom_ops/runtime/tf_internals.h"

namespace tfa {
namespace {

struct CpuInfoKernel {
  explicit CpuInfoKernel(const Attributes&) {}

  void Compute(Context& context) const {
    Assign(*context.Output<String>(0, {}), Name(ActiveIsa()));
    *context.Output<int32_t>(1, {}) = context.threads().count();
  }
};

StaticShapes Scalars(const StaticShapes&) { return {Shape{}, Shape{}}; }

const OnLoad registration([] {
  RegisterOp<Scalars>(
      {"Addons>InternalCpuInfo", {}, {"isa: string", "threads: int32"}, {}, /*stateful=*/true});
  RegisterKernel<CpuInfoKernel>("Addons>InternalCpuInfo");
});

}  // namespace
}  // namespace tfa
