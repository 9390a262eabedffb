#include "custom_ops/runtime/testing/gpu.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_gpu.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_reference.h"

namespace tfa::testing {
namespace {

TFA_TEST(GpuMatchesTheReference) {
  Gpu gpu;
  CheckGatherTree([&](const BeamCase& c) {
    int32_t* out = gpu.Scratch<int32_t>(c.ids.size());
    const BeamTree tree{c.g, gpu.Upload(c.ids), gpu.Upload(c.parents), gpu.Upload(c.lengths),
                        gpu.Upload(BeamCase::Ids{c.kEnd})};
    GatherTreeGpu<CudaLauncher>{CudaLauncher(gpu)}.Trace(tree, out);
    return gpu.Download(out, c.ids.size());
  });
}

}  // namespace
}  // namespace tfa::testing
