#include "custom_ops/image/distance_transform/distance_transform_cpu.h"
#include "custom_ops/image/distance_transform/distance_transform_gpu.h"
#include "custom_ops/image/distance_transform/distance_transform_reference.h"

namespace tfa::testing {
namespace {

TFA_TEST(EveryIsaAndTheGpuStepsAreExact) {
  for (const DistanceCase& c : DistanceCases()) {
    FloatTypes::ForEach([&](auto tag) {
      using T = typename decltype(tag)::type;
      HostMemory memory;
      ForEachIsa(
          [&](auto isa) { c.Check<T>(memory, DistanceTransformCpu<isa, Wide<T>>{NewThreads(3)}); });
      c.Check<T>(memory, DistanceTransformGpu<HostLauncher, Wide<T>>{});
    });
  }
}

TFA_TEST(BadShapesAreRefused) {
  for (const Shape& shape : {Shape{2},
                             {0, kLongestSide + 1, 1, 1},
                             {0, 1, kLongestSide + 1, 1},
                             {0, kLongestSide + 1, 1, 1, 1}})
    TFA_EXPECT(Rejects([&] { CheckMasks(shape); }, "`images`"));
}

}  // namespace
}  // namespace tfa::testing
