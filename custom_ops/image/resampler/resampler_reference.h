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
  if (s.taps == 1) return {{PixelAt(s.border, std::lround(x), size), 1, 0}};
  const double whole = std::floor(x), part = x - whole;
  const int64_t a = PixelAt(s.border, whole, size), b = PixelAt(s.border, whole + 1, size);
  if (s.border == Border::kWrapUnblended && b == 0 && part > 0) return {{x < 0 ? a : b, 1, 0}};
  return {{a, 1 - part, -1}, {b, part, 1}};
}

// The coordinates of an image's point, x first.
inline std::vector<double> PointAt(const Sampling& s, const double* given, int64_t point) {
  const double column = point % s.columns, row = point / s.columns, *t = given;
  if (s.layout == Layout::kProjective) {
    const double k = t[6] * column + t[7] * row + 1;
    return {(t[0] * column + t[1] * row + t[2]) / k, (t[3] * column + t[4] * row + t[5]) / k};
  }
  given += s.axes * point;
  if (s.layout == Layout::kXy) return {given, given + s.axes};
  if (s.layout == Layout::kIj) return {given[1], given[0]};
  return {column - given[1], row - given[0]};
}

inline void ComputeExactly(const Sampling& s, Values& v, decltype(AxisTaps) taps_at) {
  v.output.assign(s.output_size(), 0);
  v.for_images.assign(v.images.size(), 0);
  v.for_points.assign(s.axes * s.sets() * s.points, 0);
  const int sign = s.layout == Layout::kFlow ? -1 : 1;
  for (int64_t i = 0; i < s.batch * s.points; ++i) {
    const int64_t image = i / s.points, point = i % s.points;
    const auto place = PointAt(s, v.coordinates.data() + s.CoordinatesOf(image), point);
    double* for_point = &v.for_points[s.axes * (s.shared ? point : i)];
    std::vector<AxisTap> taps[3] = {{}, {}, {{0, 1, 0}}};
    for (int a = 0; a < s.axes; ++a) taps[a] = taps_at(s, place[a], s.Side(a));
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
              for_point[s.layout == Layout::kXy ? a : 1 - a] += sign * slopes[a] * value * upstream;
          }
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
    for (int64_t i = 0; i < s.sets(); ++i) {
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

// Random inputs but for the coordinates, and room for the results.
template <typename T, typename Q>
struct SamplerCase {
  static constexpr bool kHasGradients = !std::is_integral_v<T>;
  Sampling s;
  std::vector<T> images, fill, upstream, output, for_images;
  std::vector<Q> coordinates, for_points;

  explicit SamplerCase(const Sampling& sampling) : s(sampling) {
    const double low = kHasGradients ? -1 : 0, high = kHasGradients ? 1 : 255;
    for_images = images = Random<T>(s.batch * s.image_size(), low, high);
    output = upstream = Random<T>(s.output_size(), low, high);
    fill = Random<T>(has_points() ? 0 : s.channels, low, high);
  }

  bool has_points() const { return s.layout != Layout::kProjective; }

  void SetCoordinates(const std::vector<double>& values) {
    for (const double x : values) coordinates.push_back(Narrow<Q>(x));
    for_points = coordinates;
  }

  // Fills in the results.
  template <typename Memory, typename Algorithms>
  void Run(Memory& memory, const Algorithms& sampler) {
    const T *pixels = memory.Upload(images), *given = memory.Upload(upstream);
    const Q* points = memory.Upload(coordinates);
    const auto fetch = [&](auto& result, const auto& compute) {
      auto* data = memory.template Scratch<std::decay_t<decltype(result[0])>>(result.size());
      compute(data);
      result = memory.Download(data, result.size());
    };
    fetch(output, [&](T* to) {
      sampler.Forward(s, pixels, points, {memory.Upload(fill), int64_t(fill.size())}, to);
    });
    if constexpr (kHasGradients) {
      fetch(for_images, [&](T* to) { sampler.ForImages(s, points, given, to); });
      if (has_points())
        fetch(for_points, [&](Q* to) { sampler.ForPoints(s, pixels, points, given, to); });
    }
  }

  void CheckAgainst(decltype(AxisTaps) taps_at, double tolerance, double slope_slack) const {
    Values v{Doubles(images), Doubles(coordinates), Doubles(fill), Doubles(upstream)};
    ComputeExactly(s, v, taps_at);
    if (!kHasGradients) {
      for (double& y : v.output) y = std::clamp(y, 0.0, 255.0);
      return ExpectNear(Doubles(output), v.output, tolerance, 0.501, s, "output");
    }
    ExpectNear(Doubles(output), v.output, tolerance, 0, s, "output");
    ExpectNear(Doubles(for_images), v.for_images, tolerance, 0, s, "image gradient");
    if (has_points())
      ExpectNear(Doubles(for_points), v.for_points, tolerance, slope_slack, s, "slope");
  }
};

template <typename T, typename Q>
struct Case : SamplerCase<T, Q> {
  explicit Case(const Sampling& sampling) : SamplerCase<T, Q>(sampling) {
    this->SetCoordinates(RandomCoordinates(sampling));
  }

  // The last rounding, and sums of some hundreds of terms.
  void Check() const { this->CheckAgainst(AxisTaps, kEpsilon<T> + 200 * kEpsilon<Wide<T>>, 0); }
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
    for (const int taps : {1, 2}) {
      all.push_back(
          SamplingByTransform(images, taps == 1 ? 1 : images[0], {rows, columns}, border, taps));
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
