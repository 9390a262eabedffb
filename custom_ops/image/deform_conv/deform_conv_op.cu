#include "custom_ops/image/deform_conv/deform_conv_gpu.h"
#include "custom_ops/image/deform_conv/deform_conv_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddDeformConvKernels<GpuBackend<DeformConvGpu>>(library); }

}  // namespace tfa
