// Test cases, and their right answers from plain loops that share no arithmetic with the kernels.
#pragma once

#include <cmath>

#include "custom_ops/image/resampler/resampler_geometry.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {

// Inputs, and then results, of any dtype.
struct Values {
  std::vector<double> images, coordinates, fill, upstream, output, for_images, for_points;
};

// The pixel that stands at a whole coordinate of the endless image, or -1 for the fill.
inline int64_t PixelAt(Border border, int64_t i, int64_t size) {
  const int64_t twice = (i % (2 * size) + 2 * size) % (2 * size);
  if (border == Border::kWrap || border == Border::kWrapUnblended) return twice % size;
  if (border == Border::kReflect) return twice < size ? twice : 2 * size - 1 - twice;
  if (border == Border::kEdge) return std::clamp<int64_t>(i, 0, size - 1);
  return 0 <= i && i < size ? i : -1;
}

struct AxisTap {
  int64_t pixel;
  double weight, slope;
};

inline std::vector<AxisTap> AxisTaps(const Sampling& s, double x, int64_t size) {
  if (s.nearest) return {{PixelAt(s.border, std::lround(x), size), 1, 0}};
  const double whole = std::floor(x), part = x - whole;
  const int64_t a = PixelAt(s.border, whole, size), b = PixelAt(s.border, whole + 1, size);
  if (s.border == Border::kWrapUnblended && b == 0 && part > 0) return {{x < 0 ? a : b, 1, 0}};
  return {{a, 1 - part, -1}, {b, part, 1}};
}

inline void ComputeExactly(const Sampling& s, Values& v) {
  v.output.assign(s.output_size(), 0);
  v.for_images.assign(v.images.size(), 0);
  v.for_points.assign(2 * s.batch * s.points, 0);
  for (int64_t i = 0; i < s.batch * s.points; ++i) {
    const int64_t image = i / s.points, column = i % s.columns, row = i % s.points / s.columns;
    const int x_at = s.layout == Layout::kXy ? 0 : 1, sign = s.layout == Layout::kFlow ? -1 : 1;
    double x, y;
    if (s.layout == Layout::kProjective) {
      const double* t = &v.coordinates[image * s.transform_stride];
      const double k = t[6] * column + t[7] * row + 1;
      x = (t[0] * column + t[1] * row + t[2]) / k, y = (t[3] * column + t[4] * row + t[5]) / k;
    } else {
      x = v.coordinates[2 * i + x_at], y = v.coordinates[2 * i + 1 - x_at];
      if (s.layout == Layout::kFlow) x = column - x, y = row - y;
    }
    for (const AxisTap& down : AxisTaps(s, y, s.height)) {
      for (const AxisTap& across : AxisTaps(s, x, s.width)) {
        const bool exists = down.pixel >= 0 && across.pixel >= 0;
        const int64_t at = ((image * s.height + down.pixel) * s.width + across.pixel) * s.channels;
        for (int64_t c = 0; c < s.channels; ++c) {
          const double value = exists ? v.images[at + c] : v.fill.empty() ? 0 : v.fill[c];
          const double upstream = v.upstream[i * s.channels + c];
          v.output[i * s.channels + c] += down.weight * across.weight * value;
          if (exists) v.for_images[at + c] += down.weight * across.weight * upstream;
          v.for_points[2 * i + x_at] += sign * down.weight * across.slope * value * upstream;
          v.for_points[2 * i + 1 - x_at] += sign * down.slope * across.weight * value * upstream;
        }
      }
    }
  }
}

// Coordinates are odd eighths: exact in every dtype, and never on a kink or a tie.
inline std::vector<double> RandomCoordinates(const Sampling& s) {
  std::vector<double> values;
  const auto whole = [](double low, double high) { return std::floor(Uniform(low, high)); };
  const auto eighths = [&](double low, double high) {
    return whole(4 * low, 4 * high) / 4 + 0.125;
  };
  if (s.layout == Layout::kProjective) {
    for (int64_t i = 0; i < (s.transform_stride ? s.batch : 1); ++i) {
      for (int axis = 0; axis < 2; ++axis)
        values.insert(values.end(), {whole(-5, 6) / 4, whole(-5, 6) / 4, eighths(-2, 9)});
      // Half of them keep neighbours in a row together, as a shear does.
      if (Uniform(0, 1) < 0.5) values.end()[-6] = 1, values.end()[-3] = 0;
      values.insert(values.end(), {0, 0});
    }
    return values;
  }
  const double high = s.layout == Layout::kFlow ? 3 : std::min<double>(30, s.width + 2);
  for (int64_t i = 0; i < 2 * s.batch * s.points; ++i) values.push_back(eighths(-3, high));
  return values;
}

template <typename T>
std::vector<double> Doubles(const std::vector<T>& values) {
  std::vector<double> doubles(values.size());
  for (size_t i = 0; i < values.size(); ++i) doubles[i] = Widen(values[i]);
  return doubles;
}

inline void ExpectNear(const std::vector<double>& actual, const std::vector<double>& expected,
                       double tolerance, double slack, const Sampling& s, const char* what) {
  for (size_t i = 0; i < expected.size(); ++i) {
    TFA_EXPECT(Near(actual[i], expected[i], tolerance) || std::abs(actual[i] - expected[i]) < slack,
               what, " ", i, ": ", actual[i], " for ", expected[i], " with layout ", int(s.layout),
               ", border ", int(s.border), " and shape ", Shape{s.height, s.width, s.channels});
  }
}

// Fills in the results of a case.
template <typename C, typename Memory, typename Algorithms>
void RunSampler(C& c, Memory& memory, const Algorithms& sampler) {
  const auto *pixels = memory.Upload(c.images), *given = memory.Upload(c.upstream);
  const auto* points = memory.Upload(c.coordinates);
  const auto fetch = [&](auto& result, const auto& compute) {
    auto* data = memory.template Scratch<std::decay_t<decltype(result[0])>>(result.size());
    compute(data);
    result = memory.Download(data, result.size());
  };
  fetch(c.output, [&](auto* to) {
    sampler.Forward(c.s, pixels, points, {memory.Upload(c.fill), int64_t(c.fill.size())}, to);
  });
  if constexpr (C::kHasGradients) {
    fetch(c.for_images, [&](auto* to) { sampler.ForImages(c.s, points, given, to); });
    if (c.has_points())
      fetch(c.for_points, [&](auto* to) { sampler.ForPoints(c.s, pixels, points, given, to); });
  }
}

template <typename T, typename Q>
struct Case {
  static constexpr bool kHasGradients = !std::is_integral_v<T>;
  Sampling s;
  std::vector<T> images, fill, upstream, output, for_images;
  std::vector<Q> coordinates, for_points;

  explicit Case(const Sampling& sampling) : s(sampling) {
    const double low = kHasGradients ? -1 : 0, high = kHasGradients ? 1 : 255;
    for_images = images = Random<T>(s.batch * s.image_size(), low, high);
    output = upstream = Random<T>(s.output_size(), low, high);
    fill = Random<T>(has_points() ? 0 : s.channels, low, high);
    for (const double x : RandomCoordinates(s)) coordinates.push_back(Narrow<Q>(x));
    for_points = coordinates;
  }

  bool has_points() const { return s.layout != Layout::kProjective; }

  template <typename Memory, typename Algorithms>
  void Run(Memory& memory, const Algorithms& sampler) {
    RunSampler(*this, memory, sampler);
  }

  void Check() const {
    Values v{Doubles(images), Doubles(coordinates), Doubles(fill), Doubles(upstream)};
    ComputeExactly(s, v);
    // The last rounding, and sums of some hundreds of terms.
    const double tolerance = kEpsilon<T> + 200 * kEpsilon<Wide<T>>;
    ExpectNear(Doubles(output), v.output, tolerance, kHasGradients ? 0 : 0.501, s, "output");
    if (!kHasGradients) return;
    ExpectNear(Doubles(for_images), v.for_images, tolerance, 0, s, "image gradient");
    if (has_points()) ExpectNear(Doubles(for_points), v.for_points, tolerance, 0, s, "slope");
  }
};

// Every kind of call, on images of the given shape.
inline std::vector<Sampling> EverySampling(const Shape& images, int64_t rows, int64_t columns) {
  const Shape points{images[0], rows, columns, 2}, flow{images[0], images[1], images[2], 2};
  const InputNames names{"images", "points"};
  std::vector<Sampling> all{SamplingAtPoints(images, points, Layout::kXy, Border::kConstant, names),
                            SamplingAtPoints(images, points, Layout::kXy, Border::kEdge, names),
                            SamplingAtPoints(images, points, Layout::kIj, Border::kEdge, names),
                            SamplingAtPoints(images, flow, Layout::kFlow, Border::kEdge, names)};
  for (const Border border : {Border::kConstant, Border::kEdge, Border::kReflect, Border::kWrap,
                              Border::kWrapUnblended}) {
    for (const bool nearest : {false, true}) {
      all.push_back(
          SamplingByTransform(images, nearest ? 1 : images[0], {rows, columns}, border, nearest));
    }
  }
  return all;
}

// Calls `visit(Case)` with every pair of dtypes that has a kernel.
template <typename Visit>
void ForEachDtype(const Sampling& s, Visit visit) {
  Types<Half, BFloat16, float, uint8_t, int32_t, int64_t>::ForEach(
      [&](auto tag) { visit(Case<typename decltype(tag)::type, float>(s)); });
  visit(Case<double, double>(s));
  if (s.layout == Layout::kXy && s.border == Border::kConstant) {
    visit(Case<Half, Half>(s));
    visit(Case<BFloat16, BFloat16>(s));
  }
}

}  // namespace tfa::testing
