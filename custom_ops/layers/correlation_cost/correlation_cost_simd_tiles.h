// Work on several columns at once. Columns that lie one step of displacement apart share all but
// one of their partners, so each partner is loaded once for all of them.
#pragma once

#include "custom_ops/layers/correlation_cost/correlation_cost_geometry.h"
#include "custom_ops/runtime/simd/dots.h"

namespace tfa {
namespace {

constexpr int kTile = 4;

// A column's dot products lie side by side, between margins for those that a tile makes in vain.
constexpr int kMargin = kTile;

inline int64_t DotsPitch(const CorrelationAxis& x) {
  return CeilDiv(x.side() + 2 * kMargin, kTile) * kTile;
}

// Adds to dots[column][kMargin + displacement] the products of one row of each input. A column
// without `partners` is left out, or gets sums that nothing reads.
template <typename V, int kColumns, typename T>
__attribute__((flatten, noinline)) void AddDots(const CorrelationAxis x, int64_t channels,
                                                const Range* partners, const T* a, const T* b,
                                                Wide<T>* dots) {
  using Four = Vec<Wide<T>, kTile>;
  const int64_t pitch = DotsPitch(x), stride = x.step * channels;
  for (int64_t start = 0; start < std::min(x.step, x.pixels); ++start) {
    // From here on, columns count in steps from `start`.
    const int64_t count = CeilDiv(x.pixels - start, x.step);
    const auto pixel = [=](const T* row, int64_t column) {
      return row + start * channels + std::min(column, count - 1) * stride;
    };
    for (int64_t first = 0; first < count; first += kColumns) {
      const Range own = partners[start + first * x.step];
      if (kColumns == 1 && own.begin >= own.end) continue;
      const T* left[kColumns];
      for (int i = 0; i < kColumns; ++i) left[i] = pixel(a, first + i);
      const int64_t end = std::min(count, first + kColumns + x.radius);
      for (int64_t n = std::max<int64_t>(0, first - x.radius); n < end; n += kTile) {
        const T* const right[] = {pixel(b, n), pixel(b, n + 1), pixel(b, n + 2), pixel(b, n + 3)};
        Wide<T> tile[kColumns * kTile];
        AllDots<V>(left, right, channels, tile);
        const auto exists = Four{0, 1, 2, 3} < static_cast<Wide<T>>(count - n);
        for (int i = 0; i < kColumns && first + i < count; ++i) {
          const int64_t column = start + (first + i) * x.step, dx = n - first - i + x.radius;
          Wide<T>* const to = dots + column * pitch + kMargin + dx;
          StoreRaw(LoadRaw<Four>(to) + (exists ? LoadRaw<Four>(tile + i * kTile) : Four{}), to);
        }
      }
    }
  }
}

// A row of the other input, and the weights of its products: [column of the first input][dx].
template <typename T>
struct PartnerRow {
  const T* pixels;
  const Wide<T>* weights;
};

// The gradient of kTile columns, from `column` on in steps, for the channels from `channel` on. It
// needs at least a vector of channels, and three displacements along a row.
template <int kVectors, typename T>
__attribute__((noinline)) void SumPartners(const CorrelationGeometry& g, bool second,
                                           const std::vector<PartnerRow<T>>& rows, int64_t column,
                                           int64_t channel, T* out) {
  using V = Vec<Wide<T>>;
  const int64_t side = g.x.side(), step = g.x.step, channels = g.channels;
  // Partner t of the tile is the (t - i)th from the left of its column i.
  const int64_t leftmost = column - g.x.radius * step;
  const Range exist = CorrelationAxis::Steps(-leftmost, g.x.pixels - leftmost, step, side + kTile);
  const int64_t origin = second ? leftmost * side + side - 1 : column * side;
  const int64_t by_t = second ? step * side - 1 : 1, by_i = second ? 1 : step * side - 1;
  for (; channel + (kVectors > 1 ? kVectors * kLanes<T> : 1) <= channels;
       channel += kVectors * kLanes<T>) {
    // The last vector overlaps the one before it.
    const int64_t at = std::min(channel, channels - kLanes<T>);
    V sums[kTile][kVectors] = {};
    for (const PartnerRow<T> row : rows) {
      const auto add = [&](int64_t t, int first, int last) __attribute__((always_inline)) {
        if (t < exist.begin || t >= exist.end) return;
        const T* const partner = row.pixels + (leftmost + t * step) * channels + at;
        V values[kVectors];
#pragma GCC unroll 4
        for (int k = 0; k < kVectors; ++k) values[k] = Load(partner + k * kLanes<T>);
#pragma GCC unroll 4
        for (int i = first; i <= last; ++i) {
          const Wide<T> weight = row.weights[origin + t * by_t + i * by_i];
#pragma GCC unroll 4
          for (int k = 0; k < kVectors; ++k) sums[i][k] += weight * values[k];
        }
      };
#pragma GCC unroll 4
      for (int t = 0; t < kTile - 1; ++t) add(t, 0, t);
      for (int64_t t = kTile - 1; t < side; ++t) add(t, 0, kTile - 1);
#pragma GCC unroll 4
      for (int i = 1; i < kTile; ++i) add(side + i - 1, i, kTile - 1);
    }
    const auto scale = g.scale<Wide<T>>();
#pragma GCC unroll 4
    for (int i = 0; i < kTile; ++i) {
#pragma GCC unroll 4
      for (int k = 0; k < kVectors; ++k)
        Store(sums[i][k] * scale, out + (column + i * step) * channels + at + k * kLanes<T>);
    }
  }
  if constexpr (kVectors > 1) {
    if (channel < channels) SumPartners<kVectors / 2>(g, second, rows, column, channel, out);
  }
}

// The same for a whole row, which must hold kTile steps.
template <typename T>
void SumPartnersInTiles(const CorrelationGeometry& g, bool second,
                        const std::vector<PartnerRow<T>>& rows, T* out) {
  for (int64_t start = 0; start < g.x.step; ++start) {
    const int64_t count = CeilDiv(g.x.pixels - start, g.x.step);
    for (int64_t first = 0; first < count; first += kTile) {
      const int64_t column = start + std::min(first, count - kTile) * g.x.step;
      SumPartners<kVectorBytes == 64 ? 4 : 2>(g, second, rows, column, 0, out);
    }
  }
}

}  // namespace
}  // namespace tfa
