#include "custom_ops/image/equalize/equalize_cpu.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

template <typename T>
std::vector<T> Equalized(const ImageBatch& g, int64_t bins, std::vector<T> pixels,
                         const std::vector<double>& range = {}) {
  Equalize(NewThreads(2), g, CheckLevels<T>(bins, range), pixels.data(), pixels.data());
  return pixels;
}

// A pixel's new level follows from its rank in its sorted channel.
template <typename T>
void Check(const ImageBatch& g, int64_t bins) {
  const auto bytes = Random<uint8_t>(g.size(), 0, 0.7 * bins);
  const auto result = Equalized(g, bins, std::vector<T>(bytes.begin(), bytes.end()));
  const int64_t pixels = g.height * g.width;
  for (int64_t plane = 0; plane < g.batch * g.channels && pixels > 0; ++plane) {
    const int64_t start = plane / g.channels * pixels * g.channels + plane % g.channels;
    std::vector<uint8_t> sorted;
    for (int64_t i = 0; i < pixels; ++i) sorted.push_back(bytes[start + i * g.channels]);
    std::sort(sorted.begin(), sorted.end());
    const auto darker = [&](uint8_t value) {
      return std::lower_bound(sorted.begin(), sorted.end(), value) - sorted.begin();
    };
    const int64_t share = darker(sorted.back()) / (bins - 1);
    for (int64_t i = start; i < start + pixels * g.channels; i += g.channels) {
      const int64_t level =
          share > 0 ? std::min((darker(bytes[i]) + share / 2) / share, bins - 1) : bytes[i];
      TFA_EXPECT(result[i] == static_cast<T>(level), i);
    }
  }
}

TFA_TEST(EveryNumberOfChannelsAndRemainder) {
  for (int channels = 0; channels <= 13; ++channels) {
    for (int width = 0; width <= 13; ++width) {
      Check<uint8_t>({2, 5, width, channels}, 16);
      Check<float>({2, 5, width, channels}, 16);
    }
  }
  for (const int batch : {1, 2}) Check<uint8_t>({batch, 301, 299, 3}, 256);
  Check<uint16_t>({1, 401, 399, 3}, 300);
}

TFA_TEST(FractionsStayApart) {
  // Levels 0 to 4 hold 2, 2, 4, 0 and 0 pixels, and go to 0, 2, 4, 4 and 4.
  const std::vector<float> levels = {-0.25, 0.25, 1, 1.25, 1.75, 2, 2, 2};
  const std::vector<float> expected = {-0.25, 0.5, 2, 2.5, 3.5, 4, 4, 4};
  TFA_EXPECT(Equalized({1, 1, 8, 1}, 5, levels) == expected);
  const auto centred = [](std::vector<float> values) {
    for (float& value : values) value = value / 2 - 1;
    return values;
  };
  TFA_EXPECT(Equalized({1, 1, 8, 1}, 5, centred(levels), {-1, 1}) == centred(expected));
}

TFA_TEST(BadValuesAreNamed) {
  for (const float bad : {-1.0f, 8.0f, NAN, INFINITY})
    TFA_EXPECT(Rejects([&] { Equalized<float>({1, 1, 2, 1}, 8, {3, bad}); }, "`image` must"));
  TFA_EXPECT(Rejects([] { Equalized<uint8_t>({1, 1, 2, 1}, 8, {3, 8}); }, "got 8"));
  TFA_EXPECT(Rejects([] { Equalized<float>({2, 1, 1, 1}, 8, {3, 0.5}); }, "`value_range`"));
  TFA_EXPECT(Rejects([] { CheckLevels<float>(8, {1, 1}); }, "`value_range`"));
  TFA_EXPECT(Rejects([] { CheckLevels<float>(1, {}); }, "`bins`"));
}

}  // namespace
}  // namespace tfa::testing
