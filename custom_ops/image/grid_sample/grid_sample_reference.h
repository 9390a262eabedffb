// Test cases, and their right answers from plain loops that share no arithmetic with the kernels.
#pragma once

#include "custom_ops/image/grid_sample/grid_sample_geometry.h"
#include "custom_ops/image/resampler/resampler_reference.h"

namespace tfa::testing {

// The weight of a pixel at `distance` from a point.
inline double Influence(int taps, double distance) {
  const double d = std::abs(distance), a = -0.75;
  if (taps < 4) return taps == 1 ? d < 0.5 : std::max(0.0, 1 - d);
  if (d <= 1) return (a + 2) * d * d * d - (a + 3) * d * d + 1;
  return d < 2 ? a * (d * d * d - 5 * d * d + 8 * d - 4) : 0;
}

// Interpolates the endless image.
inline std::vector<AxisTap> EndlessTaps(const Sampling& s, double x, int64_t size) {
  const double scale = s.layout == Layout::kProjective ? 1 : (size - s.align_corners) / 2.0;
  if (s.layout != Layout::kProjective) x = x * scale + (size - 1) / 2.0;
  std::vector<AxisTap> taps;
  for (int64_t i = std::floor(x) - 1; i <= std::floor(x) + 2; ++i) {
    int64_t pixel = PixelAt(s.border, i, size);
    if (s.border == Border::kReflect && s.align_corners) {
      const int64_t period = std::max<int64_t>(1, 2 * size - 2), phase = std::abs(i) % period;
      pixel = std::min(phase, period - phase);
    }
    // This difference is exact for a cubic.
    const auto at = [&](double steps) { return Influence(s.taps, x - i + steps * 0x1p-12); };
    const double slope = (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / 12 * 0x1p12;
    if (at(0) != 0) taps.push_back({pixel, at(0), slope * scale});
  }
  return taps;
}

template <typename T, typename P = Wide<T>>
struct GridCase : SamplerCase<T, P> {
  // A grid holds odd multiples of 2^-8: in a small image these are exact, and on no kink or tie.
  explicit GridCase(const Sampling& sampling, double spread = 3) : SamplerCase<T, P>(sampling) {
    auto grid = Random<double>(sampling.sets() * sampling.points * sampling.axes, -128 * spread,
                               128 * spread);
    for (double& x : grid) x = (2 * std::floor(x) + 1) / 256;
    this->SetCoordinates(this->has_points() ? grid : RandomCoordinates(sampling));
  }

  // Sums of some hundreds of terms, which for a slope are scaled by half a side. The reference's
  // own differences are good to 1e-9.
  void Check() const { this->CheckAgainst(EndlessTaps, 200 * kEpsilon<P>, 1e-9); }
};

inline std::vector<Sampling> EveryBicubicTransform(const Shape& images, int64_t rows) {
  std::vector<Sampling> all;
  for (const Border border : {Border::kConstant, Border::kEdge, Border::kReflect, Border::kWrap})
    all.emplace_back(SamplingByTransform(images, images[0], {rows, 7}, border, 4));
  return all;
}

// Every kind of call, on images or volumes of the given shape.
inline std::vector<Sampling> EveryGridSampling(const Shape& images, int64_t rows) {
  const int64_t axes = images.size() - 2;
  std::vector<Sampling> all;
  if (axes == 2) all = EveryBicubicTransform(images, rows);
  for (const Border border : {Border::kConstant, Border::kEdge, Border::kReflect}) {
    for (int taps = 1; taps <= 4; taps *= 2) {
      for (const bool align : {false, true}) {
        const int64_t grids = align == (border == Border::kEdge) ? images[0] : 1;
        all.push_back(SamplingAtGrid(images, {grids, rows, 7, axes}, {taps, border, align}));
      }
    }
  }
  return all;
}

}  // namespace tfa::testing
