// For tests: masks, and their distances by trying every zero.
#pragma once

#include "custom_ops/image/distance_transform/distance_transform_math.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {

struct DistanceCase {
  Masks masks;
  std::vector<Metric> metrics;
  std::vector<uint8_t> images;
  std::vector<double> expected;
  bool is_exact;

  // Each example has a spacing of its own, of up to `spread` times more or less than 1.
  DistanceCase(const Shape& shape, double share_of_zeros, double spread = 1)
      : masks(CheckMasks(shape)), images(masks.size()), is_exact(spread == 1) {
    const int64_t axes = masks.are_volumes ? 3 : 2, rows = is_exact ? 1 : masks.batch;
    std::vector<float> spacing(rows * axes);
    for (float& size : spacing) size = std::pow(spread, Uniform(-1, 1));
    metrics = CheckSpacing(masks, {rows, axes}, spacing.data());
    for (uint8_t& pixel : images) pixel = Uniform(0, 1) < share_of_zeros ? 0 : Uniform(1, 256);

    const int64_t length = masks.row_length(), plane = masks.plane_size();
    const int64_t area = masks.example_size();
    for (int64_t i = 0; i < masks.size(); ++i)
      expected.push_back(metrics[i / area % rows].farthest);
    for (int64_t zero = 0; zero < masks.size(); ++zero) {
      if (images[zero]) continue;
      const int64_t first = zero / area * area;
      const float* sizes = &spacing[zero / area % rows * axes];
      for (int64_t i = first + zero % masks.channels; i < first + area; i += masks.channels) {
        const double dz = (i / plane - zero / plane) * double{sizes[0]};
        const double dy = (i % plane / length - zero % plane / length) * double{sizes[axes - 2]};
        const double dx = (i % length - zero % length) / masks.channels * double{sizes[axes - 1]};
        expected[i] = std::min(expected[i], std::sqrt(dx * dx + dy * dy + dz * dz));
      }
    }
  }

  // `transform` computes in Wide<T>.
  template <typename T, typename Memory, typename Algorithms>
  void Check(Memory& memory, const Algorithms& transform) const {
    auto* wide = memory.template Scratch<Wide<T>>(images.size());
    T* narrow = memory.template Scratch<T>(images.size());
    const Metrics uploaded{memory.Upload(metrics), static_cast<int64_t>(metrics.size())};
    transform.Forward(masks, uploaded, memory.Upload(images), wide);
    if constexpr (std::is_same_v<T, Wide<T>>) {
      narrow = wide;
    } else {
      transform.Saturate(images.size(), wide, narrow);
    }
    const std::vector<T> distances = memory.Download(narrow, images.size());
    for (size_t i = 0; i < expected.size(); ++i) {
      const double exact = Widen(Narrow<T>(std::min<double>(expected[i], kFarthest<T>)));
      // A spacing rounds each product, square and sum.
      const double slack = is_exact ? 0 : (kEpsilon<T> + 2 * kEpsilon<Wide<T>>)*exact;
      TFA_EXPECT(std::abs(Widen(distances[i]) - exact) <= slack, i, " of ", masks.depth, "x",
                 masks.height, "x", masks.width);
    }
  }
};

inline std::vector<DistanceCase> DistanceCases() {
  std::vector<DistanceCase> cases;
  for (const double zeros : {0.0, 0.02, 0.3, 1.0}) {
    for (int64_t width = 0; width <= 35; ++width) cases.emplace_back(Shape{2, 5, width, 1}, zeros);
    for (const Shape& shape : {Shape{1, 0, 3, 1}, {1, 1, 300, 1}, {1, 300, 1, 2}, {2, 9, 7, 40}})
      cases.emplace_back(shape, zeros);
  }
  // Distances on either side of the reach of the CPU's search.
  for (const Shape& shape : {Shape{2, 300, 290, 1}, {1, 20, 900, 3}, {4, 600, 30, 1}}) {
    for (const double zeros : {0.00003, 0.0002}) cases.emplace_back(shape, zeros);
  }
  for (const double spread : {1.0, 4.0, 1000.0}) {
    for (const double zeros : {0.0, 0.02, 0.3}) {
      for (int64_t width = 0; width <= 18; ++width)
        cases.emplace_back(Shape{2, 3, 6, width, 1}, zeros, spread);
      for (const Shape& shape :
           {Shape{1, 0, 2, 2, 1}, {2, 1, 1, 1, 1}, {2, 4, 3, 5, 7}, {2, 9, 7, 3}})
        cases.emplace_back(shape, zeros, spread);
    }
    for (const Shape& shape : {Shape{2, 3, 400, 19, 1}, {2, 3, 5, 500, 2}, {2, 12, 700, 1}}) {
      for (const double zeros : {0.0002, 0.002}) cases.emplace_back(shape, zeros, spread);
    }
  }
  return cases;
}

}  // namespace tfa::testing
