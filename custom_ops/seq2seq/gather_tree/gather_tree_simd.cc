#include "custom_ops/runtime/simd/simd.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_cpu.h"

namespace tfa {
namespace {

// Neighbouring beams go through time together, so that each step reads and writes one short run.
constexpr int64_t kGroup = 128;

void TraceGroup(const BeamTree& tree, int64_t first, int64_t count, int32_t* out) {
  const BeamGeometry& g = tree.geometry;
  const int32_t end_token = *tree.end_token;
  // Within one step: where the beam's batch entry starts, and where its ancestor is.
  int64_t entry[kGroup], ancestor[kGroup];
  int64_t length[kGroup], end[kGroup];
  for (int64_t i = 0; i < count; ++i) {
    const int64_t example = (first + i) / g.width;
    entry[i] = example * g.width;
    ancestor[i] = first + i;
    length[i] = tree.lengths[example];
    end[i] = length[i];
  }
  for (int64_t step = g.steps; step-- > 0;) {
    const int64_t row = step * g.beams();
    for (int64_t i = 0; i < count; ++i) {
      if (step >= length[i]) continue;
      const int64_t index = row + ancestor[i];
      const int32_t id = tree.ids[index], parent = tree.parents[index];
      if (step > 0 && !tree.IsBeam(parent)) RejectParent(g, index, parent);
      out[row + first + i] = id;
      end[i] = id == end_token ? step : end[i];
      ancestor[i] = entry[i] + parent;
    }
  }
  for (int64_t step = 0; step < g.steps; ++step) {
    int32_t* run = out + step * g.beams() + first;
    for (int64_t i = 0; i < count; ++i) run[i] = step < end[i] ? run[i] : end_token;
  }
}

}  // namespace

template <Isa kIsa>
void GatherTreeCpu<kIsa>::Trace(const BeamTree& tree, int32_t* out) const {
  const int64_t block = kGroup * CeilDiv(BlockFor(4 * tree.geometry.steps), kGroup);
  threads.For(tree.geometry.beams(), block, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += kGroup)
      TraceGroup(tree, first, std::min(kGroup, end - first), out);
  });
}

template struct GatherTreeCpu<kThisIsa>;

}  // namespace tfa
