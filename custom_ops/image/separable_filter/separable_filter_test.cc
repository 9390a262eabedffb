#include "custom_ops/image/separable_filter/separable_filter_cpu.h"
#include "custom_ops/image/separable_filter/separable_filter_gpu.h"
#include "custom_ops/image/separable_filter/separable_filter_reference.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

template <typename T, bool kMean = false>
void Check(const Window& window) {
  using W = Wide<T>;
  constexpr bool kInteger = std::is_integral_v<T>;
  const int64_t size = SizeOf(window), width = window.columns.taps;
  const auto weights = [](int64_t taps) {
    return kMean ? std::vector<W>(taps, 1.0 / taps) : Random<W>(taps, 0, 2.0 / taps);
  };
  const auto vertical = weights(window.rows.taps), horizontal = weights(width);
  const auto x = Random<T>(size, 0, kInteger ? 255 : 1);
  const W constant = 0.75;

  // `x` doubles as the upstream gradient.
  std::vector<double> y(size), dx(size);
  for (int64_t i = 0; i < size; ++i) {
    const auto taps = TapsOf(window, i);
    for (size_t t = 0; t < taps.size(); ++t) {
      const double weight = double{vertical[t / width]} * horizontal[t % width];
      y[i] += weight * (taps[t] < 0 ? constant : Widen(x[taps[t]]));
      if (taps[t] >= 0) dx[taps[t]] += weight * Widen(x[i]);
    }
  }

  const SeparableFilter<W> filter{window, vertical.data(), horizontal.data()};
  const double tolerance = kEpsilon<T> + (window.rows.taps + width) * kEpsilon<W> * 4;
  const auto check = [&](const auto& on) {
    std::vector<T> out(size);
    on.Forward(filter, constant, x.data(), out.data());
    if constexpr (kInteger) {
      for (int64_t i = 0; i < size; ++i)
        TFA_EXPECT(std::abs(out[i] - std::min(y[i], 255.0)) < 0.501, i);
    } else {
      for (int64_t i = 0; i < size; ++i) TFA_EXPECT(Near(Widen(out[i]), y[i], tolerance), i);
      on.Backward(filter, x.data(), out.data());
      for (int64_t i = 0; i < size; ++i) TFA_EXPECT(Near(Widen(out[i]), dx[i], tolerance), i);
    }
  };
  ForEachIsa([&](auto isa) { check(SeparableFilterCpu<isa, T>{NewThreads(2)}); });
  check(SeparableFilterGpu<HostLauncher, T>{});
}

TFA_TEST(EveryTypeAndWindowMatchesThePlainSum) {
  Types<uint8_t, Half, BFloat16, float, double>::ForEach([](auto tag) {
    for (const Shape& images : {Shape{2, 5, 47, 3}, {1, 1, 1, 1}, {2, 2, 3, 1}, {1, 3, 2, 40}}) {
      for (const Shape& taps : {Shape{1, 1}, {3, 3}, {2, 4}, {7, 1}, {12, 9}})
        ForEachPadding(images, taps, Check<typename decltype(tag)::type>);
    }
  });
}

TFA_TEST(LargeMeansShareSums) {
  Types<uint8_t, Half, float>::ForEach([](auto tag) {
    for (const Shape& images : {Shape{2, 19, 11, 3}, {2, 3, 2, 1}, {1, 21, 23, 3}}) {
      for (const Shape& taps : {Shape{12, 15}, {51, 2}, {3, 48}})
        ForEachPadding(images, taps, Check<typename decltype(tag)::type, true>);
    }
  });
}

TFA_TEST(ALargeMeanKeepsNanAndHugeValuesToTheirWindows) {
  const Window window = CheckWindow({1, 50, 70, 1}, "images", {13, 15}, Padding::kReflect);
  const std::vector<float> vertical(13, 1.0 / 13), horizontal(15, 1.0 / 15);
  for (const float odd : {NAN, INFINITY, 1e30f}) {
    std::vector<float> x(SizeOf(window), 1), y(x.size());
    x[20 * 70 + 30] = odd;
    ForEachIsa([&](auto isa) {
      SeparableFilterCpu<isa, float>{}.Forward({window, vertical.data(), horizontal.data()}, 0,
                                               x.data(), y.data());
      for (int i = 0; i < 50 * 70; ++i) {
        const bool sees_it = std::abs(i / 70 - 20) <= 6 && std::abs(i % 70 - 30) <= 7;
        TFA_EXPECT((std::abs(y[i] - 1) < 1e-6) != sees_it, Name(isa), i);
      }
    });
  }
}

TFA_TEST(AStreamedBatchHasTheBitsOfItsImagesAlone) {
  const Window one = CheckWindow({1, 67, 111, 3}, "images", {5, 3}, Padding::kReflect);
  Window all = one;
  all.batch = 190;
  const int64_t size = SizeOf(one);
  const auto x = Random<float>(SizeOf(all), 0, 1), weights = Random<float>(5, 0, 1);
  ForEachIsa([&](auto isa) {
    const SeparableFilterCpu<isa, float> on{NewThreads(3)};
    std::vector<float> alone(x.size() + 1), together(alone);
    on.Forward({all, weights.data(), weights.data()}, 0, x.data(), together.data());
    for (int64_t i = 0; i < all.batch; ++i)
      on.Forward({one, weights.data(), weights.data()}, 0, &x[i * size], &alone[i * size]);
    TFA_EXPECT(alone == together, Name(isa));
  });
}

void CheckByteMean(const Window& window) {
  const std::vector<float> vertical(window.rows.taps, 1.0 / window.rows.taps);
  const std::vector<float> horizontal(window.columns.taps, 1.0 / window.columns.taps);
  // Bright bytes make the largest sums.
  const auto x = Random<uint8_t>(SizeOf(window), window.batch > 1 ? 0 : 250, 256);
  std::vector<uint8_t> expected, out(x.size());
  for (size_t i = 0; i < x.size(); ++i) {
    double sum = 0;
    for (const int64_t tap : TapsOf(window, i)) sum += tap < 0 ? 255 : x[tap];
    expected.push_back(std::rint(sum / window.area()));
  }
  ForEachIsa([&](auto isa) {
    SeparableFilterCpu<isa, uint8_t>{NewThreads(2)}.Forward(
        {window, vertical.data(), horizontal.data()}, 255, x.data(), out.data());
    TFA_EXPECT(out == expected, Name(isa), window.rows.taps, "x", window.columns.taps);
  });
}

TFA_TEST(MeansOfBytesAreExact) {
  for (int64_t width = 2; width <= 130; ++width) {
    ForEachPadding({1, 1, 300, 1}, {1, width}, CheckByteMean);
    ForEachPadding({2, 3, 45, 3}, {2, width}, CheckByteMean);
  }
  ForEachPadding({3, 150, 300, 3}, {3, 2}, CheckByteMean);
  ForEachPadding({1, 4, 3, 1}, {180, 182}, CheckByteMean);
}

TFA_TEST(EveryRowLength) {
  for (int64_t width = 0; width <= 150; ++width)
    ForEachPadding({1, 2, width, 1}, {2, 3}, Check<float>);
}

TFA_TEST(SeveralBlocksAndEmptyAxes) {
  for (const Shape& images : {Shape{3, 70, 300, 3}, {0, 2, 2, 1}, {1, 0, 2, 1}, {1, 2, 2, 0}})
    ForEachPadding(images, {3, 2}, Check<float>);
}

TFA_TEST(BadWindowsAreRefused) {
  for (const Shape& taps : {Shape{0, 1}, {1, -1}, {3}, {1, kMostTaps + 1}}) {
    TFA_EXPECT(Rejects([&] { CheckWindow({1, 1, 1, 1}, "images", taps, Padding::kReflect); },
                       "`filter_shape`"));
  }
  TFA_EXPECT(Rejects([] { CheckWindow({1}, "images", {1, 1}, Padding::kReflect); }, "`images`"));
}

}  // namespace
}  // namespace tfa::testing
