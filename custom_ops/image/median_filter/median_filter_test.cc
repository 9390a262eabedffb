#include <numeric>

#include "custom_ops/image/median_filter/median_filter_cpu.h"
#include "custom_ops/image/median_filter/median_filter_gpu.h"
#include "custom_ops/image/separable_filter/separable_filter_reference.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

bool Before(double a, double b) { return a < b || (a == a && b != b); }

struct Middles {
  double lower, upper;
  int32_t lower_tap, upper_tap;
};

Middles BySorting(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::sort(sorted.begin(), sorted.end(), Before);
  const auto tap_of = [&](double middle) {
    int32_t tap = 0;
    while (Before(values[tap], middle) || Before(middle, values[tap])) ++tap;
    return tap;
  };
  const double lower = sorted[(sorted.size() - 1) / 2], upper = sorted[sorted.size() / 2];
  return {lower, upper, tap_of(lower), tap_of(upper)};
}

template <typename T>
void CheckImages(const Window& window, const std::vector<T>& images) {
  const T constant = Narrow<T>(7);
  const int64_t size = images.size();
  std::vector<Middles> expected;
  for (int64_t i = 0; i < size; ++i) {
    std::vector<double> values;
    for (int64_t tap : TapsOf(window, i)) values.push_back(Widen(tap < 0 ? constant : images[tap]));
    expected.push_back(BySorting(values));
  }
  const auto check = [&](const auto& of_values, const auto& of_taps) {
    std::vector<T> medians(size);
    std::vector<int32_t> lower(size), upper(size);
    of_values.Select(window, constant, images.data(), {medians.data()});
    of_taps.Select(window, constant, images.data(), {nullptr, lower.data(), upper.data()});
    for (int64_t i = 0; i < size; ++i) {
      const Middles& e = expected[i];
      TFA_EXPECT(Near(Widen(medians[i]), Widen(Narrow<T>(e.lower / 2 + e.upper / 2)), 0), i);
      TFA_EXPECT(lower[i] == e.lower_tap && upper[i] == e.upper_tap, i);
    }
  };
  ForEachIsa(
      [&](auto isa) { check(MedianFilterCpu<isa, T>{NewThreads(2)}, MedianFilterCpu<isa, T>{}); });
  check(MedianFilterGpu<HostLauncher, T>{}, MedianFilterGpu<HostLauncher, T>{});
}

template <typename T>
void Check(const Window& window) {
  auto images = Random<T>(SizeOf(window), std::is_unsigned_v<T> ? 0 : -255, 255);
  if constexpr (!std::is_integral_v<T>) {
    const float specials[] = {NAN, -NAN, INFINITY, -INFINITY, 0.0f, -0.0f};
    for (T& value : images) {
      if (const int pick = Uniform(0, 30); pick < 6) value = Narrow<T>(specials[pick]);
    }
  }
  CheckImages(window, images);
}

TFA_TEST(EveryTypeAndMethodMatchesSorting) {
  MedianTypes::ForEach([](auto tag) {
    for (const Shape& images : {Shape{2, 5, 11, 3}, {1, 1, 1, 1}, {1, 2, 3, 1}, {1, 0, 3, 1}}) {
      for (const Shape& taps :
           {Shape{1, 1}, {3, 3}, {5, 5}, {2, 2}, {1, 3}, {7, 7}, {2, 127}, {17, 15}, {16, 18}})
        ForEachPadding(images, taps, Check<typename decltype(tag)::type>);
    }
  });
}

TFA_TEST(SeveralTilesEachWay) {
  for (const Shape& taps : {Shape{3, 3}, {5, 5}, {2, 3}})
    ForEachPadding({2, 35, 25, 100}, taps, Check<float>);
  for (const Shape& taps : {Shape{9, 11}, {11, 4}})
    ForEachPadding({1, 70, 71, 2}, taps, Check<double>);
  ForEachPadding({1, 35, 25, 50}, {7, 7}, Check<double>);
}

// These take the direct way, until it meets a pixel whose bits are out of order.
TFA_TEST(ImagesWithFewNegativePixels) {
  MedianTypes::ForEach([](auto tag) {
    using T = typename decltype(tag)::type;
    ForEachPadding({2, 35, 70, 2}, {3, 3}, [](const Window& window) {
      CheckImages(window, Random<T>(SizeOf(window), 0, 255));
    });
  });
  for (const Shape& shape : {Shape{1, 2, 21, 1}, {1, 1, 40, 100}}) {
    const Window window = CheckMedianWindow(shape, {3, 3}, Padding::kReflect);
    for (int64_t i = 0; i < SizeOf(window); i += shape[3]) {
      auto images = Random<float>(SizeOf(window), 0, 1);
      images[i] = -NAN;
      CheckImages(window, images);
    }
  }
}

TFA_TEST(LargeWindowsOfBytes) {
  for (const Shape& taps : {Shape{13, 13}, {12, 14}})
    Check<uint8_t>(CheckMedianWindow({1, 66, 131, 1}, taps, Padding::kReflect));
  // The largest for histograms, the next, and one that is too flat for them.
  for (const Shape& taps : {Shape{151, 217}, {128, 256}, {1, 300}}) {
    const Window window = CheckMedianWindow({1, 2, 2, 3}, taps, Padding::kSymmetric);
    CheckImages<uint8_t>(window, {0, 255, 0, 0, 255, 255, 0, 255, 255, 0, 255, 0});
  }
  std::vector<uint8_t> every_value(256);
  std::iota(every_value.begin(), every_value.end(), 0);
  CheckImages(CheckMedianWindow({1, 1, 256, 1}, {55, 3}, Padding::kSymmetric), every_value);
}

// A network of min and max that is right for zeros and ones is right for any values. As each row is
// sorted first, it is enough to try every count of ones in each of the six rows of two windows.
TFA_TEST(NetworksAreRightForZerosAndOnes) {
  constexpr int64_t kCases = 6 * 6 * 6 * 6 * 6 * 6;
  std::vector<uint8_t> images(6 * 5 * kCases), medians(images.size());
  for (int64_t c = 0; c < kCases; ++c) {
    for (int64_t y = 0, digits = c; y < 6; ++y, digits /= 6) {
      for (int64_t x = 0; x < 5; ++x) images[(y * 5 + (x + c) % 5) * kCases + c] = x < digits % 6;
    }
  }
  const Window window = CheckMedianWindow({1, 6, 5, kCases}, {5, 5}, Padding::kConstant);
  MedianFilterCpu<Isa::kBaseline, uint8_t>{}.Select(window, 0, images.data(), {medians.data()});
  for (int64_t c = 0; c < kCases; ++c) {
    for (int64_t top : {0, 1}) {
      int ones = 0;
      for (int64_t i = 0; i < 25; ++i) ones += images[(top * 5 + i) * kCases + c];
      TFA_EXPECT(medians[((top + 2) * 5 + 2) * kCases + c] == (ones > 12), c);
    }
  }
}

TFA_TEST(ExtremeIntegersDoNotOverflow) {
  ForEachPadding({1, 1, 5, 1}, {1, 2}, [](const Window& window) {
    CheckImages<int32_t>(window, {INT32_MAX, INT32_MAX - 1, INT32_MIN, INT32_MIN + 1, -2});
  });
}

TFA_TEST(AHugeWindowIsRefused) {
  TFA_EXPECT(Rejects([] { CheckMedianWindow({1, 1, 1, 1}, {1025, 1024}, Padding::kReflect); },
                     "`filter_shape`"));
}

}  // namespace
}  // namespace tfa::testing
