// The GPU's algorithm: one thread a beam, so that neighbouring threads write neighbouring ids.
#pragma once

#include "custom_ops/seq2seq/gather_tree/gather_tree_geometry.h"

namespace tfa {

struct BadParent {
  int64_t place;  // One more than its index, or zero. If there are several, any of them may win.
  int32_t value;
};

struct TraceBeamStep {
  BeamTree tree;
  int32_t* out;
  BadParent* fault;

  TFA_HOST_DEVICE void operator()(int64_t beam) const {
    const BeamGeometry& g = tree.geometry;
    const int64_t example = beam / g.width, length = tree.lengths[example];
    int64_t end = length < 0 ? 0 : length < g.steps ? length : g.steps;
    const int32_t end_token = *tree.end_token;
    int64_t ancestor = beam;
    for (int64_t step = end; step-- > 0;) {
      const int64_t index = step * g.beams() + ancestor;
      const int32_t id = tree.ids[index], parent = tree.parents[index];
      if (step > 0 && !tree.IsBeam(parent)) {
        fault->place = index + 1;
        return;
      }
      out[step * g.beams() + beam] = id;
      if (id == end_token) end = step;
      ancestor = example * g.width + parent;
    }
    for (int64_t step = end; step < g.steps; ++step) out[step * g.beams() + beam] = end_token;
  }
};

struct FetchBadParentStep {
  const int32_t* parents;
  BadParent* fault;

  TFA_HOST_DEVICE void operator()(int64_t) const {
    if (fault->place > 0) fault->value = parents[fault->place - 1];
  }
};

template <typename Launcher>
struct GatherTreeGpu {
  Launcher launcher;

  void Trace(const BeamTree& tree, int32_t* out) const {
    if (tree.geometry.beams() == 0) return;
    BadParent* fault = launcher.template Scratch<BadParent>(1);
    launcher.Zero(fault, 1);
    launcher.ForEach(tree.geometry.beams(), TraceBeamStep{tree, out, fault});
    launcher.ForEach(1, FetchBadParentStep{tree.parents, fault});
    const BadParent bad = launcher.Read(fault);
    if (bad.place > 0) RejectParent(tree.geometry, bad.place - 1, bad.value);
  }
};

}  // namespace tfa
