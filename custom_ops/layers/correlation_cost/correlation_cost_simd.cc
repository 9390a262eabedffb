#include <memory>

#include "custom_ops/layers/correlation_cost/correlation_cost_cpu.h"
#include "custom_ops/layers/correlation_cost/correlation_cost_simd_tiles.h"

namespace tfa {
namespace {

// to[j][i] = from[i][j], in tiles that stay in cache whatever the strides.
template <typename T>
__attribute__((noinline)) void Transpose(const T* from, int64_t from_stride, int64_t rows,
                                         int64_t columns, T* to, int64_t to_stride) {
  constexpr int64_t kRows = 8;
  for (int64_t first = 0; first < rows; first += kRows) {
    const int64_t end = std::min(first + kRows, rows);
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

bool AllHavePartners(const std::vector<Range>& partners) {
  return std::all_of(partners.begin(), partners.end(), [](Range r) { return r.begin < r.end; });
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
// of the costs that hold it. Its layout is [column][horizontal displacement].
template <typename T>
__attribute__((noinline)) void SpreadGradients(const CorrelationGeometry& g, const T* gradients,
                                               int64_t image, int64_t dy, int64_t row,
                                               Wide<T>* weights) {
  const Range covering = g.y.Covering(row);
  const int64_t side = g.x.side(), step = g.cost_step(), by_dx = g.CostRowAt(0, 0, 1, 0);
  std::fill_n(weights, side * g.x.pixels, 0);
  for (int64_t output = covering.begin; output < covering.end; ++output) {
    const T* costs = gradients + g.CostRowAt(image, dy, 0, output);
    ForPatchColumns(g.x, [=](int64_t i, int64_t column) {
      Wide<T>* const to = weights + column * side;
      const T* const from = costs + i * step;
      if (by_dx == 1) {
        ForColumns<T>(side, [=](int64_t dx, auto lanes) {
          StoreAs(LoadAs<decltype(lanes)>(to + dx) + LoadAs<decltype(lanes)>(from + dx), to + dx);
        });
      } else {
        for (int64_t dx = 0; dx < side; ++dx) to[dx] += Widen(from[dx * by_dx]);
      }
    });
  }
}

// Writes the costs of one row for one vertical displacement.
template <typename T, typename W = Wide<T>>
__attribute__((noinline)) void WriteCosts(const CorrelationGeometry g, const W* dots, T* costs) {
  const int64_t pitch = DotsPitch(g.x), step = g.cost_step(), by_dx = g.CostRowAt(0, 0, 1, 0);
  const W scale = g.scale<W>();
  for (int64_t i = 0; i < g.x.outputs; ++i, costs += step) {
    const int64_t begin = std::max<int64_t>(0, g.x.Start(i));
    const int64_t end = std::min(g.x.pixels, g.x.Start(i) + g.x.kernel);
    ForColumns<T>(g.x.side(), [=](int64_t dx, auto sum) {
      using V = decltype(sum);
      const auto at = [=](int64_t x) { return LoadAs<V>(dots + x * pitch + kMargin + dx); };
      // Most patches are one pixel, and so never enter the loop.
      if (begin < end) sum = at(begin);
      for (int64_t x = begin + 1; x < end; ++x) sum += at(x);
      if (by_dx == 1) return StoreAs(sum * scale, costs + dx);
      T apart[kLaneCount<V>];
      StoreAs(sum * scale, apart);
      for (int k = 0; k < kLaneCount<V>; ++k) costs[(dx + k) * by_dx] = apart[k];
    });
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
  const int64_t side = g.x.side(), width = g.x.pixels;
  const bool in_tiles = g.channels >= kLanes<T> && g.x.stride <= g.x.kernel;
  // A block takes whole rows of costs, since their displacements may share cache lines.
  const int64_t block = side * BlockFor(side * side * width * g.channels / 4);
  threads.For(g.batch * g.y.outputs * side, block, [&](int64_t begin, int64_t end) {
    std::vector<W> dots(DotsPitch(g.x) * width);
    for (int64_t i = begin; i < end; ++i) {
      const int64_t dy = i % side, output = i / side % g.y.outputs, image = i / side / g.y.outputs;
      std::fill(dots.begin(), dots.end(), 0);
      for (int64_t row = g.y.Start(output); row < g.y.Start(output) + g.y.kernel; ++row) {
        if (!g.y.Has(row) || !g.y.Has(row + g.y.Shift(dy))) continue;
        const auto add = [&](auto add_dots) {
          add_dots(g.x, g.channels, partners.data(), first.Row(image, row),
                   second.Row(image, row + g.y.Shift(dy)), dots.data());
        };
        if (in_tiles) {
          add(AddDots < Vec<W>, kVectorBytes == 64 ? kTile : kTile / 2, T >);
        } else {
          WithVector<T>(g.channels, [&](auto lanes) { add(AddDots<decltype(lanes), 1, T>); });
        }
      }
      WriteCosts(g, dots.data(), costs + g.CostRowAt(image, dy, 0, output));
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
  const bool in_tiles = channels >= kLanes<T> && x.radius > 0 && x.pixels >= kTile * x.step &&
                        AllHavePartners(partners);

  const auto sum_row = [&](int64_t image, int64_t row, std::vector<W>& weights, T* out) {
    const Range dys = y.Partners(row, second);
    weights.resize((dys.end - dys.begin) * plane);
    std::vector<PartnerRow<T>> rows(dys.end - dys.begin);
    for (int64_t dy = dys.begin; dy < dys.end; ++dy) {
      W* const own = &weights[(dy - dys.begin) * plane];
      SpreadGradients(g, gradients, image, dy, second ? row - y.Shift(dy) : row, own);
      rows[dy - dys.begin] = {pixels.Row(image, row + sign * y.Shift(dy)), own};
    }
    if (in_tiles) return SumPartnersInTiles(g, second, rows, out);
    WithVector<T>(channels, [&](auto lanes) {
      for (int64_t column = 0; column < x.pixels; ++column) {
        const auto terms = [=, &rows, dxs = partners[column]](const auto& add) {
          for (const PartnerRow<T> row : rows) {
            int64_t partner = column + sign * x.Shift(dxs.begin);
            int64_t weight = (second ? partner : column) * x.side() + dxs.begin;
            for (int64_t dx = dxs.begin; dx < dxs.end; ++dx) {
              add(row.pixels + partner * channels, row.weights[weight]);
              partner += sign * x.step;
              weight += 1 - second * x.step * x.side();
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
