#include "custom_ops/runtime/simd/cpu_backend.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_cpu.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_kernels.h"

namespace tfa {

void Declare(Library& library) {
  library.AddOp({"Addons>GatherTree",
                 {"step_ids: T", "parent_ids: T", "max_sequence_lengths: int32", "end_token: T"},
                 {"beams: T"},
                 {"T: {int32}"},
                 LikeInputs<0>});
  AddGatherTreeKernels<CpuBackend<GatherTreeCpu>>(library);
}

}  // namespace tfa
