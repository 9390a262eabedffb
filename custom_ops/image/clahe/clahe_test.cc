#include "custom_ops/image/clahe/clahe_cpu.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

template <typename T>
void ExpectSameEverywhere(const Shape& shape, const Shape& grid) {
  const ClaheGeometry g = CheckClahe(shape, 3, grid, kLevels<T>);
  const auto images = Random<T>(ElementCount(shape), 0, kLevels<T> / 3);
  std::vector<T> first;
  ForEachIsa([&](auto isa) {
    std::vector<T> alone(images.size(), 1), shared(images.size(), 2);
    ClaheCpu<isa, T>{}.Equalize(g, images.data(), alone.data());
    ClaheCpu<isa, T>{NewThreads(5)}.Equalize(g, images.data(), shared.data());
    TFA_EXPECT(alone == shared, Name(isa), shape);
    if (first.empty()) first = alone;
    for (size_t i = 0; i < first.size(); ++i) TFA_EXPECT(std::abs(first[i] - alone[i]) <= 1, shape);
  });
}

TFA_TEST(ThreadsAndInstructionSetsAgree) {
  for (const Shape& shape : {Shape{1, 1, 1, 1}, {2, 3, 2, 2}, {1, 301, 290, 3}, {3, 24, 40, 1}}) {
    ExpectSameEverywhere<uint8_t>(shape, {8, 5});
    ExpectSameEverywhere<uint16_t>(shape, {3, 2});
  }
}

TFA_TEST(OneTileWithoutALimitRanksThePixels) {
  const std::vector<uint8_t> image{9, 200, 9, 3, 70}, ranks{153, 255, 153, 51, 204};
  ForEachIsa([&](auto isa) {
    std::vector<uint8_t> found(5);
    const ClaheGeometry g = CheckClahe({1, 1, 5, 1}, 0, {1, 1}, 256);
    ClaheCpu<isa, uint8_t>{}.Equalize(g, image.data(), found.data());
    TFA_EXPECT(found == ranks, Name(isa));
  });
}

TFA_TEST(RejectsTilesTooLargeToCount) {
  TFA_EXPECT(Rejects([] { CheckClahe({1, 1 << 16, 1 << 15, 1}, 2, {1, 1}, 256); }, "`grid_shape`"));
}

}  // namespace
}  // namespace tfa::testing
