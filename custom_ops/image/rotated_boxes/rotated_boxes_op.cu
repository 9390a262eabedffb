#include "custom_ops/image/rotated_boxes/rotated_boxes_gpu.h"
#include "custom_ops/image/rotated_boxes/rotated_boxes_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddRotatedBoxesKernels<GpuBackend<RotatedBoxesGpu>>(library); }

}  // namespace tfa
