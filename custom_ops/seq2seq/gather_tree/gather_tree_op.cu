#include "custom_ops/runtime/cuda/gpu_backend.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_gpu.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_kernels.h"

namespace tfa {

void Declare(Library& library) { AddGatherTreeKernels<GpuBackend<GatherTreeGpu>>(library); }

}  // namespace tfa
