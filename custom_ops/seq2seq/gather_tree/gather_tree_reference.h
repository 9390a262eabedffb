// Test cases, and a reference that grows whole sequences forwards instead of tracing them back.
#pragma once

#include "custom_ops/runtime/testing/testing.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_geometry.h"

namespace tfa::testing {

struct BeamCase {
  using Ids = std::vector<int32_t>;
  static constexpr int32_t kEnd = 3;

  BeamGeometry g;
  Ids ids, parents, lengths;

  explicit BeamCase(BeamGeometry geometry)
      : g(geometry),
        ids(Draw(g.steps * g.beams(), 0, 20)),
        parents(Draw(ids.size(), 0, g.width)),
        lengths(Draw(g.batch, -1, g.steps + 3)) {}

  static Ids Draw(int64_t count, int64_t low, int64_t high) {
    Ids values(count);
    for (int32_t& value : values) value = low + static_cast<int64_t>(Uniform(0, high - low));
    return values;
  }

  Ids Expected() const {
    Ids out(ids.size(), kEnd);
    for (int64_t example = 0; example < g.batch; ++example) {
      std::vector<Ids> sequences(g.width);
      for (int64_t step = 0; step < std::min<int64_t>(g.steps, lengths[example]); ++step) {
        const std::vector<Ids> before = sequences;
        for (int64_t beam = 0; beam < g.width; ++beam) {
          const int64_t index = (step * g.batch + example) * g.width + beam;
          if (step > 0) sequences[beam] = before[parents[index]];
          sequences[beam].push_back(ids[index]);
        }
      }
      for (int64_t beam = 0; beam < g.width; ++beam) {
        const Ids& sequence = sequences[beam];
        for (size_t step = 0; step < sequence.size() && sequence[step] != kEnd; ++step)
          out[(step * g.batch + example) * g.width + beam] = sequence[step];
      }
    }
    return out;
  }
};

// `run` takes a BeamCase and returns its beams.
template <typename Run>
void CheckGatherTree(Run run) {
  for (const BeamGeometry& g :
       {BeamGeometry{0, 0, 0}, {1, 1, 1}, {7, 5, 3}, {9, 2, 129}, {40, 300, 5}}) {
    const BeamCase c(g);
    TFA_EXPECT(run(c) == c.Expected(), Shape{g.steps, g.batch, g.width});
  }
  for (const int32_t bad : {-1, 3, INT32_MAX, INT32_MIN}) {
    BeamCase c({4, 2, 3});
    c.lengths = {3, 4};
    c.parents[0] = c.parents[18] = bad;  // In the first step, and past the length.
    TFA_EXPECT(run(c) == c.Expected(), bad);
    c.parents[22] = bad;
    TFA_EXPECT(Rejects([&] { run(c); }, Text("got ", bad, " at [3, 1, 1]").c_str()), bad);
  }
}

}  // namespace tfa::testing
