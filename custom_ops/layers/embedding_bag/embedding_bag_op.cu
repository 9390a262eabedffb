#include "custom_ops/layers/embedding_bag/embedding_bag_gpu.h"
#include "custom_ops/layers/embedding_bag/embedding_bag_kernels.h"
#include "custom_ops/runtime/cuda/gpu_backend.h"

namespace tfa {

void Declare(Library& library) { AddEmbeddingBagKernels<GpuBackend<EmbeddingBagGpu>>(library); }

}  // namespace tfa
