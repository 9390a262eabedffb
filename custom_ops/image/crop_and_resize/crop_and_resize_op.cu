#include "custom_ops/image/crop_and_resize/crop_and_resize_gpu.h"
#include "custom_ops/image/crop_and_resize/crop_and_resize_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddCropAndResizeKernels<GpuBackend<CropAndResizeGpu>>(library); }

}  // namespace tfa
