#include "custom_ops/image/distance_transform/distance_cpu.h"
#include "custom_ops/image/distance_transform/distance_gpu.h"
#include "custom_ops/image/distance_transform/distance_reference.h"

namespace tfa::testing {
namespace {

TFA_TEST(EveryIsaIsExact) {
  for (const DistanceCase& c : DistanceCases()) {
    Types<float, double>::ForEach([&](auto tag) {
      ForEachIsa([&](auto isa) {
        std::vector<typename decltype(tag)::type> distances(c.images.size());
        DistanceOnCpu<isa>(NewThreads(3), c.planes, c.images.data(), distances.data());
        c.Check(distances);
      });
    });
  }
}

TFA_TEST(GpuStepsOnTheHostAreExact) {
  for (const DistanceCase& c : DistanceCases()) {
    FloatTypes::ForEach([&](auto tag) {
      std::vector<typename decltype(tag)::type> distances(c.images.size());
      DistanceOnGpu(HostLauncher(), c.planes, c.images.data(), distances.data());
      c.Check(distances);
    });
  }
}

TFA_TEST(BadShapesAreRefused) {
  for (const Shape& shape : {Shape{2, 2}, {0, kLongestSide + 1, 1, 1}, {0, 1, kLongestSide + 1, 1}})
    TFA_EXPECT(Rejects([&] { CheckPlanes(shape); }, "`images`"));
}

}  // namespace
}  // namespace tfa::testing
