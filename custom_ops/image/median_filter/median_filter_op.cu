#include "custom_ops/image/median_filter/median_filter_gpu.h"
#include "custom_ops/image/median_filter/median_filter_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddMedianFilterKernels<GpuBackend<MedianFilterGpu>>(library); }

}  // namespace tfa
