// The GPU's algorithms, with the methods of CorrelationCostCpu. Each output has one writer.
#pragma once

#include "custom_ops/layers/correlation_cost/correlation_cost_geometry.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"

namespace tfa {

// One cost.
template <typename T>
struct CostStep {
  CorrelationGeometry g;
  const T *a, *b;
  T* costs;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t area = g.y.outputs * g.x.outputs, count = g.displacements(), side = g.x.side();
    const int64_t place = (g.displacements_last ? i / count : i) % area;
    const int64_t displacement = (g.displacements_last ? i : i / area) % count;
    const int64_t top = g.y.Start(place / g.x.outputs), left = g.x.Start(place % g.x.outputs);
    const int64_t down = g.y.Shift(displacement / side), right = g.x.Shift(displacement % side);
    const int64_t image = i / (area * count), stride = g.InputAt(0, 0, 0, 1);
    Wide<T> sum = 0;
    for (int64_t y = top; y < top + g.y.kernel; ++y) {
      if (!g.y.Has(y) || !g.y.Has(y + down)) continue;
      for (int64_t x = left; x < left + g.x.kernel; ++x) {
        if (!g.x.Has(x) || !g.x.Has(x + right)) continue;
        const T* first = a + g.InputAt(image, y, x, 0);
        const T* second = b + g.InputAt(image, y + down, x + right, 0);
        AddProducts(first, second, g.channels, stride, sum);
      }
    }
    costs[i] = Narrow<T>(sum * g.scale<Wide<T>>());
  }
};

// A share of the channels of one pixel.
template <typename T>
struct InputGradientStep {
  using Share = ChannelShare<8>;

  CorrelationGeometry g;
  bool second;
  const T *other, *gradients;
  T* result;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t area = g.y.pixels * g.x.pixels, stride = g.InputAt(0, 0, 0, 1);
    // Neighbouring steps follow the inputs' last axis.
    const Share share(g.channels_first ? i / area : i, g.channels);
    const int64_t image = g.channels_first ? share.item : share.item / area;
    const int64_t pixel = (g.channels_first ? i : share.item) % area;
    const int64_t y = pixel / g.x.pixels, x = pixel % g.x.pixels, sign = second ? -1 : 1;
    const Range dys = g.y.Partners(y, second), dxs = g.x.Partners(x, second);
    Wide<T> sums[Share::kMost] = {};
    for (int64_t dy = dys.begin; dy < dys.end; ++dy) {
      const int64_t other_y = y + sign * g.y.Shift(dy);
      const Range rows = g.y.Covering(second ? other_y : y);
      for (int64_t dx = dxs.begin; dx < dxs.end; ++dx) {
        const int64_t other_x = x + sign * g.x.Shift(dx);
        const Range columns = g.x.Covering(second ? other_x : x);
        Wide<T> weight = 0;
        for (int64_t row = rows.begin; row < rows.end; ++row) {
          for (int64_t column = columns.begin; column < columns.end; ++column)
            weight += Widen(gradients[g.CostRowAt(image, dy, dx, row) + column * g.cost_step()]);
        }
        const T* from = other + g.InputAt(image, other_y, other_x, 0);
        share.ForEach([&](int k, int64_t c) { sums[k] += weight * Widen(from[c * stride]); });
      }
    }
    T* to = result + g.InputAt(image, y, x, 0);
    share.ForEach(
        [&](int k, int64_t c) { to[c * stride] = Narrow<T>(sums[k] * g.scale<Wide<T>>()); });
  }
};

template <typename Launcher, typename T>
struct CorrelationCostGpu {
  Launcher launcher;

  void Forward(const CorrelationGeometry& g, const T* a, const T* b, T* costs) const {
    launcher.ForEach(ElementCount(g.costs_shape()), CostStep<T>{g, a, b, costs});
  }

  void Backward(const CorrelationGeometry& g, bool second, const T* other, const T* gradients,
                T* result) const {
    launcher.ForEach(
        g.batch * g.y.pixels * g.x.pixels * InputGradientStep<T>::Share::StepsPerItem(g.channels),
        InputGradientStep<T>{g, second, other, gradients, result});
  }
};

}  // namespace tfa
