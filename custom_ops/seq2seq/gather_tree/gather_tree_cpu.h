// The CPU loop.
#pragma once

#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_geometry.h"

namespace tfa {

template <Isa kIsa>
struct GatherTreeCpu {
  Threads threads;

  // Throws if a beam passes through a parent that is no beam. The first step's are never followed.
  void Trace(const BeamTree& tree, int32_t* out) const;
};

}  // namespace tfa
