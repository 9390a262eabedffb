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

template <typename T>
struct GridCase {
  using P = Wide<T>;
  static constexpr bool kHasGradients = !std::is_integral_v<T>;
  Sampling s;
  std::vector<T> images, fill, upstream, output, for_images;
  std::vector<P> coordinates, for_points;

  // A grid holds odd multiples of 2^-8: in a small image these are exact, and on no kink or tie.
  explicit GridCase(const Sampling& sampling, double spread = 3) : s(sampling) {
    const double low = kHasGradients ? -1 : 0, high = kHasGradients ? 1 : 255;
    for_images = images = Random<T>(s.batch * s.image_size(), low, high);
    output = upstream = Random<T>(s.output_size(), low, high);
    fill = Random<T>(has_points() ? 0 : s.channels, low, high);
    coordinates = Random<P>(s.sets() * s.points * s.axes, -128 * spread, 128 * spread);
    for (P& x : coordinates) x = (2 * std::floor(x) + 1) / 256;
    for_points = coordinates;
    if (has_points()) return;
    const std::vector<double> transforms = RandomCoordinates(s);
    coordinates.assign(transforms.begin(), transforms.end());
  }

  bool has_points() const { return s.layout != Layout::kProjective; }

  template <typename Memory, typename Algorithms>
  void Run(Memory& memory, const Algorithms& sampler) {
    RunSampler(*this, memory, sampler);
  }

  void Check() const {
    Values v{Doubles(images), Doubles(coordinates), Doubles(fill), Doubles(upstream)};
    ComputeExactly(s, v, EndlessTaps);
    // Sums of some hundreds of terms, which for a slope are scaled by half a side.
    const double tolerance = 200 * kEpsilon<P>;
    if (!kHasGradients) {
      for (double& y : v.output) y = std::clamp(y, 0.0, 255.0);
      return ExpectNear(Doubles(output), v.output, tolerance, 0.501, s, "output");
    }
    ExpectNear(Doubles(output), v.output, tolerance, 0, s, "output");
    ExpectNear(Doubles(for_images), v.for_images, tolerance, 0, s, "image gradient");
    // The reference's own differences are good to 1e-9.
    if (has_points()) ExpectNear(Doubles(for_points), v.for_points, tolerance, 1e-9, s, "slope");
  }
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
