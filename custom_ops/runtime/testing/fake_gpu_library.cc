// An op's `*_op.cu`, which TFA_GPU_SOURCE names, as a library for the fake GPU.
#include <cstdlib>

#include "custom_ops/runtime/core/library.h"
#include "custom_ops/runtime/cuda/self_check.cu"

#define Declare DeclareKernels
#include TFA_GPU_SOURCE
#undef Declare

namespace tfa {

struct GivesZeros : Kernel {
  void Compute(Context& context) const override {
    const Shape shape = context.Input<float>(0).shape;
    CudaLauncher(context).Zero(context.Output<float>(0, shape), ElementCount(shape));
  }
};

}  // namespace tfa

void tfa::Declare(Library& library) {
  DeclareKernels(library);
  // The negative control: with this fault, the tests must crash.
  if (getenv("TFA_FORGET_HOST_MEMORY")) {
    for (KernelEntry& kernel : library.kernels) kernel.host_inputs.clear();
  }
  // With this one, the self-test must turn the library off.
  if (getenv("TFA_BREAK_KERNELS")) {
    for (KernelEntry& kernel : library.kernels) {
      kernel.create = [](const Attributes&) -> std::unique_ptr<Kernel> {
        return std::make_unique<GivesZeros>();
      };
    }
  }
}
