#include "custom_ops/runtime/cuda/gpu_backend.h"
#include "custom_ops/text/crf/crf_gpu.h"
#include "custom_ops/text/crf/crf_kernels.h"

namespace tfa {

void Declare(Library& library) { AddCrfKernels<GpuBackend<CrfGpu>>(library); }

}  // namespace tfa
