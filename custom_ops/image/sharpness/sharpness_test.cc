#include "custom_ops/image/sharpness/sharpness_cpu.h"
#include "custom_ops/image/sharpness/sharpness_gpu.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

// Adds each term of the blend to its place, or for the transpose the other way round.
template <typename T>
std::vector<double> Reference(const ImageBatch& g, const std::vector<T>& input, double factor,
                              bool transposed) {
  std::vector<double> sums(input.size());
  const auto add = [&](int64_t to, int64_t from, double weight) {
    if (transposed) std::swap(to, from);
    sums[to] += weight * Widen(input[from]);
  };
  for (int64_t i = 0; i < g.size(); ++i) {
    const int64_t x = i / g.channels % g.width, y = i / g.row_size() % g.height;
    const bool outermost = x == 0 || y == 0 || x == g.width - 1 || y == g.height - 1;
    add(i, i, outermost ? 1 : factor);
    for (int tap = 0; tap < 9 && !outermost; ++tap) {
      add(i, i + (tap / 3 - 1) * g.row_size() + (tap % 3 - 1) * g.channels,
          (1 - factor) * (tap == 4 ? 5 : 1) / 13);
    }
  }
  return sums;
}

template <typename T>
void Check(const ImageBatch& g, double factor, bool transposed) {
  constexpr bool kWhole = std::is_integral_v<T>;
  const double white = Widen(Narrow<T>(kWhole ? 1e9 : 1));
  const auto input = Random<T>(g.size(), kWhole ? 0 : -1, white);
  const auto expected = Reference(g, input, factor, transposed);
  const auto check = [&](const auto& device) {
    std::vector<T> output(input.size());
    device.Sharpen({g, Wide<T>(SharpnessGain(factor)), transposed, input.data(), output.data()});
    for (int64_t i = 0; i < g.size(); ++i) {
      const double error =
          Widen(output[i]) - (kWhole ? std::clamp(expected[i], 0.0, white) : expected[i]);
      TFA_EXPECT(std::abs(error) <= (kWhole ? 0.52 : 4 * kEpsilon<T> + 16 * kEpsilon<Wide<T>>), i);
    }
  };
  ForEachIsa([&](auto isa) { check(SharpnessCpu<isa, T>{NewThreads(2)}); });
  check(SharpnessGpu<HostLauncher, T>{});
}

TFA_TEST(EveryTypeAndWidthOnBothDevices) {
  SharpnessTypes::ForEach([](auto tag) {
    using T = typename decltype(tag)::type;
    for (int width = 0; width <= 70; ++width) {
      const ImageBatch g{2, 1 + width % 7, width, 1 + width % 3};
      Check<T>(g, 2.5, false);
      if (!std::is_integral_v<T>) Check<T>(g, -0.5, true);
    }
  });
}

TFA_TEST(BytesSaturateAcrossBlocks) {
  for (const double factor : {0.0, 1.0, -1e30, 1e30}) Check<uint8_t>({1, 3, 3, 1}, factor, false);
  Check<uint8_t>({2, 200, 301, 3}, -40, false);
}

}  // namespace
}  // namespace tfa::testing
