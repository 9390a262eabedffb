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
inline std::vector<AxisTap> EndlessTaps(const GridSampling& s, double x, int64_t size) {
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

inline void ComputeExactly(const GridSampling& s, Values& v) {
  v.output.assign(s.output_size(), 0);
  v.for_images.assign(v.images.size(), 0);
  v.for_points.assign(s.axes * s.batch * s.points, 0);
  for (int64_t i = 0; i < s.batch * s.points; ++i) {
    const int64_t image = i / s.points, column = i % s.columns, row = i % s.points / s.columns;
    std::vector<AxisTap> taps[3] = {{}, {}, {{0, 1, 0}}};
    for (int a = 0; a < s.axes; ++a) {
      const double* t = &v.coordinates[image * s.transform_stride];
      const double x = s.layout == Layout::kProjective
                           ? t[3 * a] * column + t[3 * a + 1] * row + t[3 * a + 2]
                           : v.coordinates[s.axes * i + a];
      taps[a] = EndlessTaps(s, x, s.Side(a));
    }
    for (const AxisTap& z : taps[2]) {
      for (const AxisTap& y : taps[1]) {
        for (const AxisTap& x : taps[0]) {
          const bool exists = x.pixel >= 0 && y.pixel >= 0 && z.pixel >= 0;
          const int64_t pixel =
              ((image * s.depth + z.pixel) * s.height + y.pixel) * s.width + x.pixel;
          const double weight = x.weight * y.weight * z.weight;
          const double slopes[] = {x.slope * y.weight * z.weight, x.weight * y.slope * z.weight,
                                   x.weight * y.weight * z.slope};
          for (int64_t c = 0, at = pixel * s.channels; c < s.channels; ++c, ++at) {
            const double value = exists ? v.images[at] : v.fill.empty() ? 0 : v.fill[c];
            const double upstream = v.upstream[i * s.channels + c];
            v.output[i * s.channels + c] += weight * value;
            if (exists) v.for_images[at] += weight * upstream;
            for (int a = 0; a < s.axes; ++a)
              v.for_points[s.axes * i + a] += slopes[a] * value * upstream;
          }
        }
      }
    }
  }
}

template <typename T>
struct GridCase {
  using P = Wide<T>;
  static constexpr bool kHasGradients = !std::is_integral_v<T>;
  GridSampling s;
  std::vector<T> images, fill, upstream, output, for_images;
  std::vector<P> coordinates, for_points;

  // A grid holds odd multiples of 2^-8: in a small image these are exact, and on no kink or tie.
  explicit GridCase(const GridSampling& sampling, double spread = 3) : s(sampling) {
    const double low = kHasGradients ? -1 : 0, high = kHasGradients ? 1 : 255;
    for_images = images = Random<T>(s.batch * s.volume_size(), low, high);
    output = upstream = Random<T>(s.output_size(), low, high);
    fill = Random<T>(has_points() ? 0 : s.channels, low, high);
    coordinates = Random<P>(s.batch * s.points * s.axes, -128 * spread, 128 * spread);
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
    ComputeExactly(s, v);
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

inline std::vector<GridSampling> EveryBicubicTransform(const Shape& images, int64_t rows) {
  std::vector<GridSampling> all;
  for (const Border border : {Border::kConstant, Border::kEdge, Border::kReflect, Border::kWrap})
    all.emplace_back(SamplingByTransform(images, images[0], {rows, 7}, border, false));
  return all;
}

// Every kind of call, on images or volumes of the given shape.
inline std::vector<GridSampling> EveryGridSampling(const Shape& images, int64_t rows) {
  const int64_t axes = images.size() - 2;
  std::vector<GridSampling> all;
  if (axes == 2) all = EveryBicubicTransform(images, rows);
  for (const Border border : {Border::kConstant, Border::kEdge, Border::kReflect}) {
    for (int taps = 1; taps <= (axes == 2 ? 4 : 2); taps *= 2) {
      for (const bool align : {false, true})
        all.push_back(SamplingAtGrid(images, {images[0], rows, 7, axes}, {taps, border, align}));
    }
  }
  return all;
}

}  // namespace tfa::testing
