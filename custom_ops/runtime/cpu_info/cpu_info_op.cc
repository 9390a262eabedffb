// Tells `python -m tensorflow_addons` what the kernels would use. Not for models.
#include "custom_ops/runtime/core/library.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {
namespace {

struct CpuInfoKernel : Kernel {
  void Compute(Context& context) const override {
    context.Assign(*context.Output<String>(0, {}), Name(ActiveIsa()));
    *context.Output<int32_t>(1, {}) = context.threads().count();
  }
};

StaticShapes Scalars(const StaticShapes&) { return {Shape{}, Shape{}}; }

}  // namespace

void Declare(Library& library) {
  const char* op = "Addons>InternalCpuInfo";
  library.AddOp({op, {}, {"isa: string", "threads: int32"}, {}, Scalars, /*stateful=*/true});
  library.AddKernel<CpuInfoKernel>(op, Device::kCpu);
}

}  // namespace tfa
