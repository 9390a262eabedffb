#include "custom_ops/image/resampler/resampler_gpu.h"
#include "custom_ops/image/resampler/resampler_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddResamplerKernels<GpuBackend<ResamplerGpu>>(library); }

}  // namespace tfa
