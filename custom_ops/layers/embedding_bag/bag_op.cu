#include "custom_ops/layers/embedding_bag/bag_gpu.h"
#include "custom_ops/layers/embedding_bag/bag_kernels.h"

namespace tfa {

static const OnLoad registration(RegisterBagKernels<GpuBackend<BagGpu>>);

}  // namespace tfa
