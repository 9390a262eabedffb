// For tests: a cost volume as plain sums in double, one product at a time.
#pragma once

#include "custom_ops/layers/correlation_cost/correlation_cost_geometry.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {

template <typename T>
struct CorrelationCase {
  static constexpr int64_t kBatch = 2;

  CorrelationSettings s;
  int64_t height, width, channels;
  Shape shape = s.channels_first ? Shape{kBatch, channels, height, width}
                                 : Shape{kBatch, height, width, channels};
  CorrelationGeometry g = CheckCorrelation(s, shape, shape);
  std::vector<T> a = Random<T>(ElementCount(shape), -2, 2), b = Random<T>(a.size(), -2, 2);
  std::vector<T> gradients = Random<T>(ElementCount(g.costs_shape()), -2, 2);

  // Calls `visit` with the places in `a` and `b` of each product in one cost.
  template <typename Visit>
  void ForEachProduct(int64_t cost, Visit visit) const {
    const int64_t radius = s.max_displacement / s.stride_2, side = 2 * radius + 1;
    if (s.displacements_last) {  // To the index that it would have in the other layout.
      const int64_t count = side * side, area = g.y.outputs * g.x.outputs;
      cost = (cost / count / area * count + cost % count) * area + cost / count % area;
    }
    const int64_t margin = s.pad_by_strides ? s.pad * s.stride_1 : s.pad;
    const int64_t plane = cost / g.x.outputs / g.y.outputs, image = plane / side / side;
    const int64_t down = (plane / side % side - radius) * s.stride_2;
    const int64_t right = (plane % side - radius) * s.stride_2;
    const int64_t top = cost / g.x.outputs % g.y.outputs * s.stride_1 - margin;
    const int64_t left = cost % g.x.outputs * s.stride_1 - margin;
    for (int64_t i = 0; i < s.kernel_size * s.kernel_size; ++i) {
      const int64_t y = top + s.max_displacement + i / s.kernel_size;
      const int64_t x = left + s.max_displacement + i % s.kernel_size;
      if (std::min({y, x, y + down, x + right}) < 0) continue;
      if (std::max(y, y + down) >= height || std::max(x, x + right) >= width) continue;
      for (int64_t c = 0; c < channels; ++c)
        visit(g.InputAt(image, y, x, c), g.InputAt(image, y + down, x + right, c));
    }
  }

  template <typename Memory, typename Algorithms>
  void Check(Memory& memory, const Algorithms& correlation) const {
    std::vector<double> costs(gradients.size()), of_a(a.size()), of_b(b.size());
    const double scale = 1.0 / (s.kernel_size * s.kernel_size * channels);
    for (size_t cost = 0; cost < costs.size(); ++cost) {
      ForEachProduct(cost, [&](int64_t i, int64_t j) {
        costs[cost] += scale * Widen(a[i]) * Widen(b[j]);
        of_a[i] += scale * Widen(gradients[cost]) * Widen(b[j]);
        of_b[j] += scale * Widen(gradients[cost]) * Widen(a[i]);
      });
    }
    const T *first = memory.Upload(a), *second = memory.Upload(b);
    T* result = memory.template Scratch<T>(costs.size());
    correlation.Forward(g, first, second, result);
    ExpectNear(memory.Download(result, costs.size()), costs, 32, "costs");
    for (const bool is_b : {false, true}) {
      result = memory.template Scratch<T>(a.size());
      correlation.Backward(g, is_b, is_b ? first : second, memory.Upload(gradients), result);
      ExpectNear(memory.Download(result, a.size()), is_b ? of_b : of_a, 32, is_b ? "b" : "a");
    }
  }
};

// Calls `visit(Tag<T>{}, a CorrelationCase<T>)`.
template <typename Visit>
void ForEachCorrelationCase(Visit visit) {
  FloatTypes::ForEach([&](auto tag) {
    using Case = CorrelationCase<typename decltype(tag)::type>;
    for (int channels = 1; channels <= 35; ++channels)
      visit(tag, Case{{1, 2, 1, 1, 2, channels % 3 == 0, channels % 3 == 1}, 2, 6, channels});
    for (const bool first : {false, true}) {
      visit(tag, Case{{3, 3, 2, 2, 1, first, !first}, 9, 10, 3});
      visit(tag, Case{{3, 3, 2, 2, 1, first, false, true}, 9, 10, 3});
      visit(tag, Case{{5, 0, 1, 1, 0, first}, 6, 5, 2});
      visit(tag, Case{{1, 2, 3, 1, 2, first, !first}, 8, 11, 5});
      visit(tag, Case{{3, 1, 4, 3, 5, first, !first, true}, 9, 7, 1});
      visit(tag, Case{{1, 4, 1, 2, 6, first}, 1, 1, 9});
      // Deep enough for tiles of columns.
      visit(tag, Case{{1, 5, 1, 2, 5, first, !first}, 2, 11, 17});
      visit(tag, Case{{3, 1, 2, 1, 2, first, !first}, 3, 9, 100});
      visit(tag, Case{{1, 9, 1, 1, 9, first, !first}, 1, 7, 16});
      visit(tag, Case{{1, 1, 2, 1, 0, first, !first}, 3, 10, 19});
    }
  });
}

}  // namespace tfa::testing
