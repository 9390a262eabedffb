#include "custom_ops/seq2seq/gather_tree/gather_tree_cpu.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_gpu.h"
#include "custom_ops/seq2seq/gather_tree/gather_tree_reference.h"

namespace tfa::testing {
namespace {

template <typename Algorithms>
void CheckOnHost(const Algorithms& gather) {
  CheckGatherTree([&](const BeamCase& c) {
    BeamCase::Ids out(c.ids.size(), -7);
    gather.Trace({c.g, c.ids.data(), c.parents.data(), c.lengths.data(), &c.kEnd}, out.data());
    return out;
  });
}

TFA_TEST(CpuMatchesTheReference) {
  ForEachIsa([](auto isa) {
    CheckOnHost(GatherTreeCpu<isa>{});
    CheckOnHost(GatherTreeCpu<isa>{NewThreads(3)});
  });
}

TFA_TEST(GpuStepsOnTheHostMatchTheReference) { CheckOnHost(GatherTreeGpu<HostLauncher>{}); }

TFA_TEST(ShapesAreChecked) {
  TFA_EXPECT(Rejects([] { CheckBeamShapes({2, 3}, {2, 3}, {3}); }, "`step_ids`"));
  TFA_EXPECT(Rejects([] { CheckBeamShapes({2, 3, 4}, {2, 3, 5}, {3}); }, "`parent_ids`"));
  TFA_EXPECT(Rejects([] { CheckBeamShapes({2, 3, 4}, {2, 3, 4}, {2}); }, "`max_sequence_lengths`"));
  const Shape empty{0, 1, int64_t{1} << 60};
  TFA_EXPECT(CheckBeamShapes(empty, empty, {1}).beams() == 0);
}

}  // namespace
}  // namespace tfa::testing
