#include "custom_ops/image/morphology/morphology_gpu.h"
#include "custom_ops/image/morphology/morphology_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddMorphologyKernels<GpuBackend<MorphologyGpu>>(library); }

}  // namespace tfa
