#include "custom_ops/runtime/cuda_launcher.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_gpu.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_kernel.h"

namespace tfa {
namespace {

void Run(Context& context, const BeamTree& tree, int32_t* out) {
  GatherTreeOnGpu(CudaLauncher(context), tree, out);
}

const OnLoad registration([] {
  RegisterKernel<GatherTreeKernel<Run>, Device::kGpu>(kGatherTree, {{"T", kDataType<int32_t>}},
                                                      {"end_token"});
});

}  // namespace
}  // namespace tfa
