// The kernel of either device.
#pragma once

#include "custom_ops/runtime/core/library.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_geometry.h"

namespace tfa {

template <typename Backend>
struct GatherTreeKernel : Kernel {
  void Compute(Context& context) const override {
    const auto ids = context.Input<int32_t>(0), parents = context.Input<int32_t>(1),
               lengths = context.Input<int32_t>(2);
    const BeamTree tree{CheckBeamShapes(ids.shape, parents.shape, lengths.shape), ids.data,
                        parents.data, lengths.data, context.DeviceScalar<int32_t>(3, "end_token")};
    int32_t* beams = context.Output<int32_t>(0, ids.shape);
    Backend{context}.Run([&](const auto& gather) { gather.Trace(tree, beams); });
  }
};

template <typename Backend>
void AddGatherTreeKernels(Library& library) {
  library.AddKernel<GatherTreeKernel<Backend>>("Addons>GatherTree", Backend::kDevice,
                                               {{"T", kDataType<int32_t>}});
}

}  // namespace tfa
