#include "custom_ops/image/crop_and_resize/crop_gpu.h"
#include "custom_ops/image/crop_and_resize/crop_kernels.h"

namespace tfa {

static const OnLoad registration(RegisterCropKernels<GpuBackend<CropGpu>>);

}  // namespace tfa
