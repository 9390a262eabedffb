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
      const int64_t z = at / grid.width / grid.height % grid.depth;
      open.pop_back();
      for (int step = 0; step < 27; ++step) {
        const int dx = step % 3 - 1, dy = step / 3 % 3 - 1, dz = step / 9 - 1;
        if (dx * dx + dy * dy + dz * dz > grid.connectivity || x + dx < 0 || x + dx >= grid.width ||
            y + dy < 0 || y + dy >= grid.height || z + dz < 0 || z + dz >= grid.depth)
          continue;
        const int64_t next = at + (dz * grid.height + dy) * grid.width + dx;
        if (labels[next] || pixels[next] != pixels[at]) continue;
        labels[next] = count;
        open.push_back(next);
      }
    }
  }
  return labels;
}

template <typename Bits>
std::vector<Bits> Selected(const Grid& grid, Selection selection,
                           const std::vector<int32_t>& labels, std::vector<Bits> pixels) {
  std::vector<int64_t> sizes(grid.size + 1), largest(grid.size);
  for (const int32_t label : labels) sizes[label] += label > 0;
  for (int64_t i = 0; i < grid.size; ++i) {
    int64_t& best = largest[i / grid.example_size()];
    if (sizes[labels[i]] > sizes[best]) best = labels[i];
  }
  for (int64_t i = 0; i < grid.size; ++i) {
    const bool stays = selection.largest ? labels[i] == largest[i / grid.example_size()]
                                         : sizes[labels[i]] >= selection.min_size;
    if (!stays || labels[i] == 0) pixels[i] = 0;
  }
  return pixels;
}

template <typename Bits, typename T>
void Check(const Shape& shape, int connectivity, const std::vector<T>& pixels,
           Encoding<Bits> encoding = {}) {
  const Grid grid = CheckGrid(shape, connectivity);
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
    for (const Selection selection : {Selection{3, false}, Selection{0, true}}) {
      std::vector<Bits> kept(grid.size);
      threaded.Keep(grid, selection, encoding, bits.data(), kept.data());
      TFA_EXPECT(kept == Selected(grid, selection, expected, bits), shape);
    }
  });
}

template <typename T>
void CheckNoise(const Shape& shape, double low, double high) {
  for (int connectivity = 1; connectivity < static_cast<int>(shape.size()); ++connectivity)
    Check<T>(shape, connectivity, Random<T>(ElementCount(shape), low, high));
}

TFA_TEST(EveryWidthAroundAWord) {
  for (int64_t width = 0; width <= 130; ++width) {
    for (int64_t height : {0, 1, 2, 7}) CheckNoise<uint8_t>({3, height, width}, 0.2, 1.6);
  }
}

TFA_TEST(SmallVolumes) {
  for (const int64_t width : {0, 1, 2, 3, 9, 31, 64, 65}) {
    for (int64_t sides = 0; sides < 25; ++sides) {
      for (const double high : {0.57, 0.7, 3.0})
        CheckNoise<uint8_t>({3, sides / 5, sides % 5, width}, 0, high);
    }
  }
}

TFA_TEST(VolumesCrossBlocks) {
  for (const Shape& shape : {Shape{1, 40, 61, 67}, {3, 900, 7, 5}}) {
    // The first two are near the thresholds of percolation through corners and through faces.
    for (const double high : {0.56, 0.73, 2.2}) CheckNoise<uint8_t>(shape, 0, high);
  }
}

TFA_TEST(EverySizeOfPixel) {
  CheckNoise<uint16_t>({2, 30, 41}, 255, 257);
  CheckNoise<uint32_t>({2, 30, 41}, 0, 3);
  CheckNoise<uint64_t>({2, 30, 41}, 0, 2);
}

TFA_TEST(ComponentsCrossBlocks) {
  for (const Shape& shape : {Shape{1, 700, 301}, {3, 25000, 2}, {1, 70, 4099}, {900, 15, 14}}) {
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
  Check<uint32_t>({1, 4, 20, 20}, 2, pixels, {0x7fffffff, 0x7f800000});
}

}  // namespace
}  // namespace tfa::testing
