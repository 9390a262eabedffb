#include "custom_ops/runtime/schema.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_kernel.h"

namespace tfa {
namespace {

void Run(Context& context, const BeamTree& tree, int32_t* out) {
  GatherTreeOnCpu(context.threads(), tree, out);
}

const OnLoad registration([] {
  RegisterOp<LikeInputs<0>>(
      {kGatherTree,
       {"step_ids: T", "parent_ids: T", "max_sequence_lengths: int32", "end_token: T"},
       {"beams: T"},
       {"T: {int32}"}});
  RegisterKernel<GatherTreeKernel<Run>>(kGatherTree, {{"T", kDataType<int32_t>}});
});

}  // namespace
}  // namespace tfa
