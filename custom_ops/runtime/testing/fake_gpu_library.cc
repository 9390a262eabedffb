// An op's `*_op.cu`, which TFA_GPU_SOURCE names, as a library for the fake GPU.
#include <cstdlib>

#include "custom_ops/runtime/core/library.h"

#define Declare DeclareKernels
#include TFA_GPU_SOURCE
#undef Declare

void tfa::Declare(Library& library) {
  DeclareKernels(library);
  // The negative control: with this fault, the tests must crash.
  if (getenv("TFA_FORGET_HOST_MEMORY")) {
    for (KernelEntry& kernel : library.kernels) kernel.host_inputs.clear();
  }
}
