// For tests: masks, and their distances by trying every zero.
#pragma once

#include "custom_ops/image/distance_transform/distance_transform_math.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {

struct DistanceCase {
  Planes planes;
  std::vector<uint8_t> images;
  std::vector<double> expected;

  DistanceCase(const Shape& shape, double share_of_zeros)
      : planes(CheckPlanes(shape)), images(planes.size()), expected(planes.size(), INFINITY) {
    for (uint8_t& pixel : images) pixel = Uniform(0, 1) < share_of_zeros ? 0 : Uniform(1, 256);
    const int64_t length = planes.row_length(), area = planes.height * length;
    for (int64_t zero = 0; zero < planes.size(); ++zero) {
      if (images[zero]) continue;
      const int64_t first = zero / area * area;
      for (int64_t i = first + zero % planes.channels; i < first + area; i += planes.channels) {
        const double dy = i / length - zero / length;
        const double dx = (i % length - zero % length) / planes.channels;
        expected[i] = std::min(expected[i], std::sqrt(dx * dx + dy * dy));
      }
    }
  }

  // `transform` computes in Wide<T>.
  template <typename T, typename Memory, typename Algorithms>
  void Check(Memory& memory, const Algorithms& transform) const {
    auto* wide = memory.template Scratch<Wide<T>>(images.size());
    T* narrow = memory.template Scratch<T>(images.size());
    transform.Forward(planes, memory.Upload(images), wide);
    if constexpr (std::is_same_v<T, Wide<T>>) {
      narrow = wide;
    } else {
      transform.Saturate(images.size(), wide, narrow);
    }
    const std::vector<T> distances = memory.Download(narrow, images.size());
    for (size_t i = 0; i < expected.size(); ++i) {
      const T exact = Narrow<T>(std::min<double>(expected[i], kFarthest<T>));
      TFA_EXPECT(Widen(distances[i]) == Widen(exact), i, " of ", planes.height, "x", planes.width);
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
  return cases;
}

}  // namespace tfa::testing
