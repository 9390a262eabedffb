#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_gpu.h"
#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddHsvInYiqKernels<GpuBackend<HsvInYiqGpu>>(library); }

}  // namespace tfa
