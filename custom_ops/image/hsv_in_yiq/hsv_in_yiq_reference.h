// For tests: pixels, and a check of the result by its coordinates in YIQ.
#pragma once

#include <complex>

#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_math.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {

template <typename T>
struct HsvCase {
  static constexpr double kHue = 0.7, kSaturation = 0.6, kValue = 0.9;
  ColourMatrix<Wide<T>> matrix = HsvMatrix<Wide<T>>(kHue, kSaturation, kValue);
  std::vector<T> pixels;

  // In this range no integer saturates.
  explicit HsvCase(int64_t count) : pixels(Random<T>(3 * count, 40, 100)) {}

  static double Luma(const T* p) {
    return 0.299 * Widen(p[0]) + 0.587 * Widen(p[1]) + 0.114 * Widen(p[2]);
  }

  static std::complex<double> Chroma(const T* p) {
    return {0.596 * Widen(p[0]) - 0.274 * Widen(p[1]) - 0.322 * Widen(p[2]),
            0.211 * Widen(p[0]) - 0.523 * Widen(p[1]) + 0.312 * Widen(p[2])};
  }

  void Check(const std::vector<T>& result) const {
    const double tolerance =
        std::is_integral_v<T> ? 0.8 : 100 * (kEpsilon<T> + 4 * kEpsilon<Wide<T>>);
    const auto turn = std::polar(kValue * kSaturation, kHue);
    for (size_t i = 0; i < pixels.size(); i += 3) {
      TFA_EXPECT(std::abs(Luma(&result[i]) - kValue * Luma(&pixels[i])) < tolerance, i);
      TFA_EXPECT(std::abs(Chroma(&result[i]) - turn * Chroma(&pixels[i])) < tolerance, i);
    }
  }
};

}  // namespace tfa::testing
