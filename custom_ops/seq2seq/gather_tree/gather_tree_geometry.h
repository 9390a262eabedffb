// Follows each beam of a beam search from its last step back to its first.
#pragma once

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

// Ids, parents and results are all [steps, batch, width].
struct BeamGeometry {
  int64_t steps, batch, width;

  TFA_HOST_DEVICE int64_t beams() const { return batch * width; }
};

inline BeamGeometry CheckBeamShapes(const Shape& ids, const Shape& parents, const Shape& lengths) {
  RequireRank(ids, 3, "step_ids");
  RequireShape(parents, ids, "parent_ids");
  RequireShape(lengths, {ids[1]}, "max_sequence_lengths");
  // The other sizes of an empty tensor may be huge, and must not drive a loop.
  return ElementCount(ids) == 0 ? BeamGeometry{0, 0, 0} : BeamGeometry{ids[0], ids[1], ids[2]};
}

struct BeamTree {
  BeamGeometry geometry;
  const int32_t *ids, *parents, *lengths;
  const int32_t* end_token;  // On the device, since bringing it to the host would be a second wait.

  TFA_HOST_DEVICE bool IsBeam(int32_t parent) const {
    return 0 <= parent && parent < geometry.width;
  }
};

// `index` is the parent's place in the flattened array.
[[noreturn]] inline void RejectParent(const BeamGeometry& g, int64_t index, int32_t parent) {
  Fail(Code::kInvalidArgument, "`parent_ids` must be in [0, ", g.width, "), got ", parent, " at ",
       Shape{index / g.beams(), index / g.width % g.batch, index % g.width}, ".");
}

}  // namespace tfa
