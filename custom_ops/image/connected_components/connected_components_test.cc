#include "custom_ops/image/connected_components/connected_components_cpu.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

template <typename T>
std::vector<int32_t> FloodFill(const Grid& grid, const std::vector<T>& pixels) {
  std::vector<int32_t> labels(grid.size);
  int32_t count = 0;
  for (int64_t seed = 0; seed < grid.size; ++seed) {
    if (pixels[seed] == 0 || labels[seed]) continue;
    labels[seed] = ++count;
    for (std::vector<int64_t> open = {seed}; !open.empty();) {
      const int64_t at = open.back(), x = at % grid.width, y = at / grid.width % grid.height;
      open.pop_back();
      const auto visit = [&](bool inside, int64_t next) {
        if (!inside || labels[next] || pixels[next] != pixels[at]) return;
        labels[next] = count;
        open.push_back(next);
      };
      visit(x > 0, at - 1), visit(x + 1 < grid.width, at + 1);
      visit(y > 0, at - grid.width), visit(y + 1 < grid.height, at + grid.width);
    }
  }
  return labels;
}

template <typename Bits, typename T>
void Check(const Shape& shape, const std::vector<T>& pixels, Encoding<Bits> encoding = {}) {
  const Grid grid = CheckGrid(shape);
  const auto expected = FloodFill(grid, pixels);
  std::vector<Bits> bits;
  for (const T pixel : pixels) bits.push_back(BitCast<Bits>(pixel));
  ForEachIsa([&](auto isa) {
    const ConnectedComponentsCpu<isa> alone{}, threaded{NewThreads(3)};
    const Compare compare = alone.CompareNumbers(grid, encoding, bits.data());
    std::vector<int32_t> labels(grid.size);
    std::vector<int64_t> wide(grid.size);
    threaded.Number(grid, compare, labels.data());
    alone.Number(grid, compare, wide.data());
    TFA_EXPECT(labels == expected, shape);
    TFA_EXPECT(std::equal(wide.begin(), wide.end(), expected.begin()), shape);
  });
}

template <typename T>
void CheckNoise(const Shape& shape, double low, double high) {
  Check<T>(shape, Random<T>(ElementCount(shape), low, high));
}

TFA_TEST(EveryWidthAroundAWord) {
  for (int64_t width = 0; width <= 130; ++width) {
    for (int64_t height : {0, 1, 2, 7}) CheckNoise<uint8_t>({3, height, width}, 0.2, 1.6);
  }
}

TFA_TEST(EverySizeOfPixel) {
  CheckNoise<uint16_t>({2, 30, 41}, 255, 257);
  CheckNoise<uint32_t>({2, 30, 41}, 0, 3);
  CheckNoise<uint64_t>({2, 30, 41}, 0, 2);
}

TFA_TEST(ComponentsCrossBlocks) {
  for (const Shape& shape : {Shape{1, 700, 301}, {3, 50000, 1}, {1, 70, 4099}, {900, 15, 14}}) {
    CheckNoise<uint8_t>(shape, 0.1, 1.1);  // Near the threshold of percolation.
    CheckNoise<uint8_t>(shape, 0.49, 1.4);
    CheckNoise<uint8_t>(shape, 1, 1);
    CheckNoise<uint8_t>(shape, 0, 255);
  }
}

TFA_TEST(NanEqualsNothingAndBothZerosAreBackground) {
  const float values[] = {NAN, 0.0f, -0.0f, INFINITY, 1, -1};
  std::vector<float> pixels(40 * 40);
  for (float& pixel : pixels) pixel = values[static_cast<int>(Uniform(0, 6))];
  Check<uint32_t>({1, 40, 40}, pixels, {0x7fffffff, 0x7f800000});
}

}  // namespace
}  // namespace tfa::testing
