// The GPU's algorithm: one thread a beam, so that neighbouring threads write neighbouring ids.
#pragma once

#include "custom_ops/seq2seq/gather_tree/gather_tree_geometry.h"

namespace tfa {

struct TraceBeamStep {
  BeamTree tree;
  int32_t* out;
  // One more than the index of a bad parent. If there are several, any of them may win.
  int64_t* fault;

  TFA_HOST_DEVICE void operator()(int64_t beam) const {
    const BeamGeometry& g = tree.geometry;
    const int64_t example = beam / g.width, length = tree.lengths[example];
    int64_t end = length < 0 ? 0 : length < g.steps ? length : g.steps;
    int64_t ancestor = beam;
    for (int64_t step = end; step-- > 0;) {
      const int64_t index = step * g.beams() + ancestor;
      const int32_t id = tree.ids[index], parent = tree.parents[index];
      if (step > 0 && !tree.IsBeam(parent)) {
        *fault = index + 1;
        return;
      }
      out[step * g.beams() + beam] = id;
      if (id == tree.end_token) end = step;
      ancestor = example * g.width + parent;
    }
    for (int64_t step = end; step < g.steps; ++step) out[step * g.beams() + beam] = tree.end_token;
  }
};

template <typename Launcher>
struct GatherTreeGpu {
  Launcher launcher;

  void Trace(const BeamTree& tree, int32_t* out) const {
    if (tree.geometry.beams() == 0) return;
    int64_t* fault = launcher.template Scratch<int64_t>(1);
    launcher.Zero(fault, 1);
    launcher.ForEach(tree.geometry.beams(), TraceBeamStep{tree, out, fault});
    const int64_t index = launcher.Read(fault) - 1;
    if (index >= 0) RejectParent(tree.geometry, index, launcher.Read(tree.parents + index));
  }
};

}  // namespace tfa
