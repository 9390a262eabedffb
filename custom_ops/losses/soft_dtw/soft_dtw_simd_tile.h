// One tile, a diagonal at a time. A vector holds neighbouring cells of a diagonal, and its lanes
// beyond the tile hold rubbish that no cell of the tile reads.
#pragma once

#include "custom_ops/losses/soft_dtw/soft_dtw_math.h"
#include "custom_ops/runtime/simd/rows.h"
#include "custom_ops/runtime/simd/scratch_rows.h"

namespace tfa {
namespace {

// For x from 1 to 3, by the series of 2 atanh((x - c) / (x + c)) = log(x / c). It is 0 at 1.
template <typename V>
TFA_INLINE V LogOfSum(V x) {
  if constexpr (kIsFloatVector<V>) {
    const auto is_high = x > 1.41421356f;
    const V c = is_high ? Splat<V>(2) : Splat<V>(1), s = (x - c) / (x + c);
    const V rest = s * Polynomial(s * s, 2.0f, 2.0f / 3, 2.0f / 5, 2.0f / 7, 2.0f / 9);
    return is_high ? rest + 0.693147181f : rest;
  } else {
    return EachLane(x, [](double lane) { return std::log(lane); });
  }
}

// As many doubles as a vector of W has lanes. GCC would compare a longer vector lane by lane.
template <typename W>
struct Totals {
  static constexpr int kParts = sizeof(double) / sizeof(W), kPartLanes = kLanes<double>;
  using Part = Vec<W, kPartLanes>;

  Vec<double> parts[kParts];

  template <size_t... kLane>
  TFA_INLINE Vec<W> Narrowed(std::index_sequence<kLane...>) const {
    return __builtin_shufflevector(__builtin_convertvector(parts[0], Part),
                                   __builtin_convertvector(parts[kParts - 1], Part), kLane...);
  }
  TFA_INLINE Vec<W> Narrowed() const { return Narrowed(std::make_index_sequence<kLanes<W>>()); }

  template <size_t... kLane>
  TFA_INLINE void StorePlus(Vec<W> v, double* to, std::index_sequence<kLane...>) const {
    const Part halves[] = {__builtin_shufflevector(v, v, kLane...),
                           __builtin_shufflevector(v, v, (kLane + kPartLanes)...)};
    for (int k = 0; k < kParts; ++k)
      StoreRaw(parts[k] + __builtin_convertvector(halves[k], Vec<double>), to + k * kPartLanes);
  }
  TFA_INLINE void StorePlus(Vec<W> v, double* to) const {
    StorePlus(v, to, std::make_index_sequence<kPartLanes>());
  }
};

template <typename W>
class TileSweeps {
  using V = Vec<W>;
  static constexpr int kStep = kLanes<W>;
  // Features, and diagonals, that one loop keeps in registers.
  static constexpr int kGroup = 4;
  // A row of any array here has a gap after the tile's side, which also lies before the next row.
  static constexpr int kPitch = kDtwSide + 2 * kStep;
  static constexpr int64_t kMostFeatures = 32;

 public:
  TileSweeps(const DtwBatch& batch, W gamma, bool for_gradient)
      : batch_(batch),
        gamma_(gamma),
        table_size_((batch.border_size() + kGroup + 1) * kPitch),
        memory_(2 * kSeriesSize + (for_gradient ? 1 + kWays : 1) * table_size_) {
    W* all = memory_;
    const int64_t rows = std::min(batch.features, kMostFeatures) + kGroup + 1;
    x_ = std::fill_n(all, kPitch, 0), y_ = std::fill_n(all + kSeriesSize, kPitch, 0);
    std::fill_n(x_, (rows - 1) * kPitch, 0), std::fill_n(y_, (rows - 1) * kPitch, 0);
    cells_ = all + 2 * kSeriesSize + kPitch;
  }

  // Writes the tile's border unless that is null, and otherwise keeps the shares for Backward.
  template <typename T>
  void Forward(const DtwTile& tile, const T* x, const T* y, const double* borders, double* border) {
    ClearCells(tile);
    ForFeatures(tile, x, y, [&](int64_t, int count) { AddDistances(tile, count); });
    const DtwSurroundings around(batch_, tile, borders);
    border ? Sweep<false>(tile, around, border) : Sweep<true>(tile, around, nullptr);
  }

  template <typename T>
  void Backward(const DtwTile& tile, const T* x, const T* y, const DtwGradients<W>& gradients) {
    FlowBack(tile, gradients.inflows);
    const W scale = 2 * gradients.d_losses[tile.example];
    const int64_t features = batch_.features, last = tile.width - 1;
    W *d_x = gradients.d_x + batch_.XStart(tile), *d_y = gradients.d_y + batch_.YStart(tile);
    ForFeatures(tile, x, y, [&](int64_t first, int count) {
      // Place k of x meets place k + shift of y on diagonal `last - shift`.
      const W* level = cells_ + last * kPitch;
      AddPulls({x_, tile.height}, {y_, tile.width}, count, level, -kPitch, scale, d_x + first,
               features);
      AddPulls({y_, tile.width}, {x_, tile.height}, count, level, kPitch + 1, scale,
               d_y + last * features + first, -features);
    });
  }

 private:
  static constexpr int64_t kSeriesSize = (kMostFeatures + kGroup + 1) * kPitch;

  struct Series {
    const W* rows;
    int steps;
  };

  static V Read(const W* from) { return LoadRaw<V>(from); }
  W* Shares(int way) const { return cells_ + (1 + way) * table_size_; }
  void ClearCells(const DtwTile& tile) {
    std::fill_n(cells_ - kPitch, (tile.diagonals() + kGroup + 1) * kPitch, 0);
  }

  // Calls `visit(first, count)` once x_ and y_ have a row for each of those features. y_ runs
  // backwards, so that both advance along a diagonal.
  template <typename T, typename Visit>
  void ForFeatures(const DtwTile& tile, const T* x, const T* y, const Visit& visit) {
    const int64_t features = batch_.features;
    x += batch_.XStart(tile), y += batch_.YStart(tile);
    for (int64_t first = 0; first < features; first += kMostFeatures) {
      const int count = std::min(kMostFeatures, features - first);
      Transpose(x + first, features, tile.height, count, x_);
      Transpose(y + (tile.width - 1) * features + first, -features, tile.width, count, y_);
      visit(first, count);
    }
  }

  template <typename T>
  static void Transpose(const T* from, int64_t stride, int steps, int count, W* rows) {
    for (int f = 0; f < count; ++f, rows += kPitch) {
      for (int k = 0; k < steps; ++k) rows[k] = LoadOne(from + k * stride + f);
      // Another example may have left NaN there, which a flow of zero would not hide.
      StoreRaw(V{}, rows + steps);
    }
  }

  void AddDistances(const DtwTile& tile, int features) {
    for (int i = 0; i < tile.height; i += kStep) {
      const int end = std::min(i + kStep, tile.height) + tile.width - 1;
      for (int d = i; d < end; d += kGroup) {
        W* cells = cells_ + d * kPitch + i;
        const W *x = x_ + i, *y = y_ + tile.width - 1 - d + i;
        V sums[kGroup];
        for (int k = 0; k < kGroup; ++k) sums[k] = Read(cells + k * kPitch);
        for (int f = 0; f < features; ++f, x += kPitch, y += kPitch) {
          for (int k = 0; k < kGroup; ++k) {
            const V gap = Read(x) - Read(y - k);
            sums[k] += gap * gap;
          }
        }
        for (int k = 0; k < kGroup; ++k) StoreRaw(sums[k], cells + k * kPitch);
      }
    }
  }

  template <bool kKeepsShares>
  void Sweep(const DtwTile tile, const DtwSurroundings around, double* border) {
    using Total = Totals<W>;
    alignas(64) double totals[3][kPitch] = {};
    double *now = totals[0] + kStep, *last = totals[1] + kStep, *earlier = totals[2] + kStep;
    const W gamma = gamma_;
    const double sharpness = Sharpness(gamma);
    W *const cells = cells_, *const shares[] = {Shares(kUp), Shares(kLeft), Shares(kDiagonal)};
    earlier[-1] = around.corner;
    for (int d = 0; d < tile.diagonals(); ++d) {
      if (d < tile.width) last[-1] = around.Above(d);
      if (d < tile.height) last[d] = around.Beside(d);
      for (int i = tile.first(d) / kStep * kStep; i < tile.end(d); i += kStep) {
        Total least, exponents[kWays];
        for (int part = 0; part < Total::kParts; ++part) {
          const int at = i + part * Total::kPartLanes;
          const Vec<double> ways[] = {Load(last + at - 1), Load(last + at), Load(earlier + at - 1)};
          least.parts[part] = Min(Min(ways[kUp], ways[kLeft]), ways[kDiagonal]);
          for (int way = 0; way < kWays; ++way)
            exponents[way].parts[part] = (least.parts[part] - ways[way]) * sharpness;
        }
        V terms[kWays];
        for (int way = 0; way < kWays; ++way) terms[way] = Term(exponents[way].Narrowed());
        const V sum = terms[kUp] + terms[kLeft] + terms[kDiagonal];
        least.StorePlus(Read(cells + d * kPitch + i) - gamma * LogOfSum(sum), now + i);
        for (int way = 0; kKeepsShares && way < kWays; ++way)
          StoreRaw(terms[way] * (1 / sum), shares[way] + d * kPitch + i);
      }
      if constexpr (!kKeepsShares) {
        if (d >= tile.height - 1) border[d - tile.height + 1] = now[tile.height - 1];
        if (d >= tile.width - 1) border[batch_.width + tile.first(d)] = now[tile.first(d)];
      }
      std::swap(earlier, last), std::swap(last, now);
    }
  }

  // The floor keeps Exp itself from subnormals.
  static TFA_INLINE V Term(V exponent) {
    return ZeroIfBelow(Exp(Max(exponent, W{sizeof(W) == 4 ? -50 : -400})), kNegligible<W>);
  }

  // Leaves in each cell what flows through it, and in place of its shares what flows on.
  void FlowBack(const DtwTile tile, const DtwInflows<W>& inflows) {
    W *const cells = cells_, *const flows[] = {Shares(kUp), Shares(kLeft), Shares(kDiagonal)};
    const int last_i = tile.height - 1, last_j = tile.width - 1;
    const auto at = [](int i, int j) { return (i + j) * kPitch + i; };
    ClearCells(tile);
    for (int i = 0; i < last_i; ++i) cells[at(i, last_j)] = inflows.Into(tile, i, last_j);
    for (int j = 0; j <= last_j; ++j) cells[at(last_i, j)] = inflows.Into(tile, last_i, j);
    const V lanes = LaneNumbers<V>();
    for (int d = tile.diagonals() - 1; d >= 0; --d) {
      for (int i = tile.first(d) / kStep * kStep; i < tile.end(d); i += kStep) {
        const int here = d * kPitch + i;
        const V row = lanes + W(i), column = W(d) - row;
        const V diagonal = column < W(last_j) ? Read(flows[kDiagonal] + here + at(1, 1)) : V{};
        V flow = Read(cells + here);
        flow += row < W(last_i) ? Read(flows[kUp] + here + at(1, 0)) + diagonal : V{};
        flow += column < W(last_j) ? Read(flows[kLeft] + here + at(0, 1)) : V{};
        const V room = Min(Min(column, W(last_j) - column), W(last_i) - row);
        flow = room >= 0 ? ZeroIfBelow(flow, kNegligible<W>) : V{};
        StoreRaw(flow, cells + here);
        for (W* way : flows) StoreRaw(flow * Read(way + here), way + here);
      }
    }
    for (int k = 0; k < std::max(tile.height, tile.width); ++k)
      inflows.HandOn(tile, k, [&](int way, int i, int j) { return flows[way][at(i, j)]; });
  }

  // Adds, for each step k of `own`, its differences from the steps k + shift of `other`, weighted
  // by `flows[k + shift * flow_stride]`.
  static void AddPulls(Series own, Series other, int features, const W* flows, int flow_stride,
                       W scale, W* sums, int64_t stride) {
    for (int k = 0; k < own.steps; k += kStep) {
      const int count = std::min(kStep, own.steps - k);
      int first = 1 - k - count, end = other.steps - k;
      const auto flows_at = [&](int shift) { return Read(flows + k + shift * flow_stride); };
      while (first < end && SumLanes(flows_at(first)) == 0) ++first;
      while (first < end && SumLanes(flows_at(end - 1)) == 0) --end;
      for (int f = 0; first < end && f < features; f += kGroup) {
        const W *mine = own.rows + f * kPitch + k, *theirs = other.rows + f * kPitch + k;
        V pulls[kGroup] = {};
        for (int shift = first; shift < end; ++shift) {
          for (int g = 0; g < kGroup; ++g)
            pulls[g] +=
                flows_at(shift) * (Read(mine + g * kPitch) - Read(theirs + g * kPitch + shift));
        }
        W found[kGroup][kStep];
        for (int g = 0; g < kGroup; ++g) StoreRaw(scale * pulls[g], found[g]);
        for (int lane = 0; lane < count; ++lane) {
          for (int g = 0; g < kGroup && f + g < features; ++g)
            sums[(k + lane) * stride + f + g] += found[g][lane];
        }
      }
    }
  }

  const DtwBatch& batch_;
  W gamma_;
  int64_t table_size_;
  AlignedArray<W> memory_;
  W *x_, *y_;
  W* cells_;  // Cell (i, j) is at (i + j) * kPitch + i. The three tables of shares follow.
};

}  // namespace
}  // namespace tfa
