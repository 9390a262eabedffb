#include <memory>

#include "custom_ops/layers/correlation_cost/correlation_cost_cpu.h"
#include "custom_ops/runtime/simd/rows.h"

namespace tfa {
namespace {

// to[j][i] = from[i][j], in tiles that stay in cache whatever the strides.
template <typename T>
__attribute__((noinline)) void Transpose(const T* from, int64_t from_stride, int64_t rows,
                                         int64_t columns, T* to, int64_t to_stride) {
  constexpr int64_t kTile = 8;
  for (int64_t first = 0; first < rows; first += kTile) {
    const int64_t end = std::min(first + kTile, rows);
    for (int64_t j = 0; j < columns; ++j) {
      for (int64_t i = first; i < end; ++i) to[j * to_stride + i] = from[i * from_stride + j];
    }
  }
}

// An input with its channels last, copied only if they came first.
template <typename T>
class Pixels {
 public:
  Pixels(const Threads& threads, const CorrelationGeometry& g, const T* input)
      : height_(g.y.pixels), stride_(g.x.pixels * g.channels), data_(input) {
    if (!g.channels_first) return;
    copy_.reset(new T[g.batch * height_ * stride_]);
    data_ = copy_.get();
    threads.For(g.batch * height_, BlockFor(stride_), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        Transpose(input + g.InputAt(i / height_, i % height_, 0, 0), height_ * g.x.pixels,
                  g.channels, g.x.pixels, &copy_[i * stride_], g.channels);
      }
    });
  }

  const T* Row(int64_t image, int64_t row) const {
    return data_ + (image * height_ + row) * stride_;
  }

 private:
  int64_t height_, stride_;
  const T* data_;
  std::unique_ptr<T[]> copy_;
};

// For each column, the displacements along its row that any cost uses.
std::vector<Range> PartnersOfColumns(const CorrelationAxis& x, bool second) {
  std::vector<Range> partners(x.pixels);
  for (int64_t column = 0; column < x.pixels; ++column) {
    const Range covering = x.Covering(column);
    if (second || covering.begin < covering.end) partners[column] = x.Partners(column, second);
  }
  return partners;
}

// Adds to dots[displacement][column] the products of one row of each input.
template <typename V, typename T>
__attribute__((flatten, noinline)) void AddDots(const CorrelationAxis x, int64_t channels,
                                                const Range* partners, const T* a, const T* b,
                                                Wide<T>* dots) {
  for (int64_t column = 0; column < x.pixels; ++column) {
    int64_t dx = partners[column].begin;
    const auto take = [&](auto count) {
      for (; dx + count <= partners[column].end; dx += count) {
        Dots<V, count>(a + column * channels, b + (column + x.Shift(dx)) * channels,
                       x.step * channels, channels,
                       [&](int k, auto dot) { dots[(dx + k) * x.pixels + column] += dot; });
      }
    };
    take(std::integral_constant<int, 4>());
    take(std::integral_constant<int, 1>());
  }
}

// Calls `visit(output, column)` for each column of each patch in a row.
template <typename Visit>
TFA_INLINE void ForPatchColumns(const CorrelationAxis x, const Visit& visit) {
  for (int64_t offset = 0; offset < x.kernel; ++offset) {
    const Range outputs = x.Having(offset);
    for (int64_t i = outputs.begin; i < outputs.end; ++i) visit(i, x.Start(i) + offset);
  }
}

// The weight of each product that starts in one row of the first input: the sum of the gradients
// of the costs that hold it. Its layout is [horizontal displacement][column].
template <typename T>
__attribute__((noinline)) void SpreadGradients(const CorrelationGeometry& g, const T* gradients,
                                               int64_t image, int64_t dy, int64_t row,
                                               Wide<T>* weights) {
  const Range covering = g.y.Covering(row);
  const int64_t step = g.cost_step();
  std::fill_n(weights, g.x.side() * g.x.pixels, 0);
  for (int64_t dx = 0; dx < g.x.side(); ++dx, weights += g.x.pixels) {
    for (int64_t output = covering.begin; output < covering.end; ++output) {
      const T* costs = gradients + g.CostRowAt(image, dy, dx, output);
      ForPatchColumns(
          g.x, [=](int64_t i, int64_t column) { weights[column] += Widen(costs[i * step]); });
    }
  }
}

}  // namespace

// Products are summed down the patch and then along it, so the work grows with its side alone.
template <Isa kIsa, typename T>
void CorrelationCostCpu<kIsa, T>::Forward(const CorrelationGeometry& g, const T* a, const T* b,
                                          T* costs) const {
  using W = Wide<T>;
  if (g.batch == 0) return;
  const Pixels<T> first(threads, g, a), second(threads, g, b);
  const std::vector<Range> partners = PartnersOfColumns(g.x, false);
  const int64_t side = g.x.side(), width = g.x.pixels, step = g.cost_step();
  const int64_t block = BlockFor(side * width * g.channels / 4);
  threads.For(g.batch * g.y.outputs * side, block, [&](int64_t begin, int64_t end) {
    std::vector<W> dots(side * width), sums(g.x.outputs);
    for (int64_t i = begin; i < end; ++i) {
      const int64_t dy = i % side, output = i / side % g.y.outputs, image = i / side / g.y.outputs;
      std::fill(dots.begin(), dots.end(), 0);
      for (int64_t row = g.y.Start(output); row < g.y.Start(output) + g.y.kernel; ++row) {
        if (!g.y.Has(row) || !g.y.Has(row + g.y.Shift(dy))) continue;
        WithVector<T>(g.channels, [&](auto lanes) {
          AddDots<decltype(lanes)>(g.x, g.channels, partners.data(), first.Row(image, row),
                                   second.Row(image, row + g.y.Shift(dy)), dots.data());
        });
      }
      for (int64_t dx = 0; dx < side; ++dx) {
        std::fill(sums.begin(), sums.end(), 0);
        ForPatchColumns(g.x, [&](int64_t j, int64_t x) { sums[j] += dots[dx * width + x]; });
        T* out = costs + g.CostRowAt(image, dy, dx, output);
        const W scale = g.scale<W>();
        for (size_t j = 0; j < sums.size(); ++j) out[j * step] = Narrow<T>(sums[j] * scale);
      }
    }
  });
}

// Each pixel gathers a weighted sum of its partners in the other input.
template <Isa kIsa, typename T>
void CorrelationCostCpu<kIsa, T>::Backward(const CorrelationGeometry& g, bool second,
                                           const T* other, const T* gradients, T* result) const {
  using W = Wide<T>;
  if (g.batch == 0) return;
  const Pixels<T> pixels(threads, g, other);
  const std::vector<Range> partners = PartnersOfColumns(g.x, second);
  const CorrelationAxis x = g.x, y = g.y;
  const int64_t channels = g.channels, plane = x.side() * x.pixels, sign = second ? -1 : 1;

  const auto sum_row = [&](int64_t image, int64_t row, std::vector<W>& weights, T* out) {
    const Range dys = y.Partners(row, second);
    weights.resize((dys.end - dys.begin) * plane);
    for (int64_t dy = dys.begin; dy < dys.end; ++dy) {
      SpreadGradients(g, gradients, image, dy, second ? row - y.Shift(dy) : row,
                      &weights[(dy - dys.begin) * plane]);
    }
    WithVector<T>(channels, [&](auto lanes) {
      for (int64_t column = 0; column < x.pixels; ++column) {
        const auto terms = [=, &pixels, dxs = partners[column],
                            weights = weights.data()](const auto& add) {
          for (int64_t dy = dys.begin; dy < dys.end; ++dy) {
            const T* partner_row = pixels.Row(image, row + sign * y.Shift(dy));
            int64_t partner = column + sign * x.Shift(dxs.begin);
            int64_t weight =
                (dy - dys.begin) * plane + dxs.begin * x.pixels + (second ? partner : column);
            for (int64_t dx = dxs.begin; dx < dxs.end; ++dx) {
              add(partner_row + partner * channels, weights[weight]);
              partner += sign * x.step;
              weight += x.pixels - second * x.step;
            }
          }
        };
        WeightedSum<decltype(lanes)>(terms, channels, g.scale<W>(), out + column * channels);
      }
    });
  };

  const int64_t block = BlockFor(y.side() * plane * channels / 4);
  threads.For(g.batch * y.pixels, block, [&](int64_t begin, int64_t end) {
    std::vector<W> weights;
    std::vector<T> line(g.channels_first ? x.pixels * channels : 0);
    for (int64_t i = begin; i < end; ++i) {
      T* out = result + g.InputAt(i / y.pixels, i % y.pixels, 0, 0);
      sum_row(i / y.pixels, i % y.pixels, weights, g.channels_first ? line.data() : out);
      if (g.channels_first)
        Transpose(line.data(), channels, x.pixels, channels, out, y.pixels * x.pixels);
    }
  });
}

template struct CorrelationCostCpu<kThisIsa, Half>;
template struct CorrelationCostCpu<kThisIsa, BFloat16>;
template struct CorrelationCostCpu<kThisIsa, float>;
template struct CorrelationCostCpu<kThisIsa, double>;

}  // namespace tfa
