#include "custom_ops/image/separable_filter/separable_filter_gpu.h"
#include "custom_ops/image/separable_filter/separable_filter_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  AddSeparableFilterKernels<GpuBackend<SeparableFilterGpu>>(library);
}

}  // namespace tfa
