#include "custom_ops/image/cutout/cutout_cpu.h"
#include "custom_ops/image/cutout/cutout_gpu.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

// Two images with a 4 x 6 mask each, whose top left corners are expected at `corners`.
template <typename Offset>
void Check(int64_t height, int64_t width, const std::vector<Offset>& offsets, const Shape& corners,
           int64_t colours) {
  const CutoutGeometry g = CheckCutout({2, height, width, 3}, {4, 6}, {2, 2}, {colours});
  const auto images = Random<uint8_t>(g.images.size(), 0, 200);
  const uint8_t paint[] = {201, 202, 203};
  const auto check = [&](const auto& device, bool in_place) {
    std::vector<uint8_t> output = in_place ? images : std::vector<uint8_t>(images.size());
    device.Cut({g, offsets.data(), paint, in_place ? output.data() : images.data(), output.data()});
    for (int64_t i = 0; i < g.images.size(); ++i) {
      const int64_t image = i / (height * width * 3);
      const int64_t y = i / (width * 3) % height - corners[2 * image];
      const int64_t x = i / 3 % width - corners[2 * image + 1];
      const bool covered = y >= 0 && y < 4 && x >= 0 && x < 6;
      TFA_EXPECT(output[i] == (covered ? paint[i % colours] : images[i]), i);
    }
  };
  for (const bool in_place : {false, true}) {
    check(CutoutCpu<Isa::kBaseline, uint8_t, Offset>{NewThreads(2)}, in_place);
    check(CutoutGpu<HostLauncher, uint8_t, Offset>{}, in_place);
  }
}

TFA_TEST(CentresInsideAndBeyond) {
  for (int y = -3; y < 11; ++y) {
    for (int x = -4; x < 13; ++x) Check<int32_t>(7, 9, {y, x, 3, 4}, {y - 2, x - 3, 1, 1}, 3);
  }
  Check<int64_t>(7, 9, {INT64_MIN, 4, 3, INT64_MAX}, {-9, 1, 1, 99}, 1);
  Check<int32_t>(0, 9, {0, 0, 0, 0}, {0, 0, 0, 0}, 1);
  // A block of rows ends within the second mask.
  Check<int32_t>(200, 301, {199, 300, 90, 7}, {197, 297, 88, 4}, 1);
}

TFA_TEST(DrawsKeepTheMaskInside) {
  Check<float>(7, 9, {0, 0.99999994f, 0.5f, 0.26f}, {0, 3, 2, 1}, 1);
  Check<float>(7, 9, {NAN, INFINITY, -1, 1}, {0, 3, 0, 3}, 3);
  Check<float>(3, 6, {0.9f, 0.9f, 0.1f, 0.1f}, {0, 0, 0, 0}, 3);
}

TFA_TEST(BadShapesAreNamed) {
  TFA_EXPECT(Rejects([] { CheckCutout({4}, {2}, {2}, {}); }, "`images`"));
  TFA_EXPECT(Rejects([] { CheckCutout({4, 4}, {2, 3}, {2}, {}); }, "`mask_size`"));
  TFA_EXPECT(Rejects([] { CheckCutout({4, 4}, {2}, {2, 2}, {}); }, "`offset`"));
  TFA_EXPECT(Rejects([] { CheckCutout({4, 4}, {2}, {2}, {2}); }, "`constant_values`"));
}

}  // namespace
}  // namespace tfa::testing
