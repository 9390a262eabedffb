// The kernel of either device.
#pragma once

#include "custom_ops/runtime/kernel.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree.h"

namespace tfa {

constexpr char kGatherTree[] = "Addons>GatherTree";

template <void (*kRun)(Context&, const BeamTree&, int32_t*)>
struct GatherTreeKernel {
  explicit GatherTreeKernel(const Attributes&) {}

  void Compute(Context& context) const {
    const auto ids = context.Input<int32_t>(0), parents = context.Input<int32_t>(1),
               lengths = context.Input<int32_t>(2);
    const BeamTree tree{CheckBeamShapes(ids.shape, parents.shape, lengths.shape), ids.data,
                        parents.data, lengths.data, context.Scalar<int32_t>(3, "end_token")};
    kRun(context, tree, context.Output<int32_t>(0, ids.shape));
  }
};

}  // namespace tfa
