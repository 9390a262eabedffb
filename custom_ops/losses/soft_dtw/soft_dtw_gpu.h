// The GPU's algorithms, with the methods of SoftDtwCpu. A wave is one launch, in which each tile
// has a team that shares the cells of a diagonal.
#pragma once

#include "custom_ops/losses/soft_dtw/soft_dtw_math.h"

namespace tfa {

// Sweeps a tile, and calls `keep(i, j, total, shares)` for each cell. `totals` has room for three
// diagonals, which take turns.
template <typename T, typename Team, typename Keep, typename W = Wide<T>>
TFA_HOST_DEVICE void SweepDtwTile(const DtwInputs<T>& inputs, const DtwTile& tile,
                                  const double* borders, double* totals, const Team& team,
                                  const Keep& keep) {
  const DtwBatch& batch = inputs.batch;
  const DtwSurroundings around(batch, tile, borders);
  const W gamma = *inputs.gamma;
  const double sharpness = Sharpness(gamma);
  const auto slot = [&](int i, int j) { return totals + (i + j) % 3 * batch.height + i; };
  const auto total_of = [&](int i, int j) {
    return i < 0 ? around.Above(j) : j < 0 ? around.Beside(i) : *slot(i, j);
  };
  for (int d = 0; d < tile.diagonals(); ++d) {
    team.ForEach(tile.end(d) - tile.first(d), [&](int64_t k) {
      const int i = tile.first(d) + k, j = d - i;
      const T* x = inputs.x + batch.XStart(tile) + i * batch.features;
      const T* y = inputs.y + batch.YStart(tile) + j * batch.features;
      W distance = 0;
      for (int64_t f = 0; f < batch.features; ++f) {
        const W gap = Widen(x[f]) - Widen(y[f]);
        distance += gap * gap;
      }
      const double ways[] = {total_of(i - 1, j), total_of(i, j - 1), total_of(i - 1, j - 1)};
      const double least = std::fmin(std::fmin(ways[kUp], ways[kLeft]), ways[kDiagonal]);
      W shares[kWays], sum = 0;
      for (int way = 0; way < kWays; ++way) {
        const double exponent = (least - ways[way]) * sharpness;
        sum += shares[way] = exponent < -400 ? 0 : std::exp(static_cast<W>(exponent));
      }
      for (W& share : shares) share /= sum;
      const double total = least + (distance - gamma * std::log(sum));
      *slot(i, j) = total;
      keep(i, j, total, shares);
    });
  }
}

template <typename T>
struct DtwForwardStep {
  DtwInputs<T> inputs;
  int64_t wave;
  double *borders, *totals;

  template <typename Team>
  TFA_HOST_DEVICE void operator()(int64_t step, const Team& team) const {
    const DtwBatch& batch = inputs.batch;
    const DtwTile tile = batch.TileOfWave(wave, step);
    if (tile.is_padding()) return;
    double* border = borders + tile.index * batch.border_size();
    SweepDtwTile(inputs, tile, borders, totals + step * 3 * batch.height, team,
                 [&](int i, int j, double total, const Wide<T>*) {
                   if (i == tile.height - 1) border[j] = total;
                   if (j == tile.width - 1) border[batch.width + i] = total;
                 });
  }
};

template <typename T, typename W = Wide<T>>
struct DtwBackwardStep {
  DtwInputs<T> inputs;
  DtwGradients<W> gradients;
  int64_t wave;
  double* totals;
  W* tables;  // For each tile of the wave: its shares, which then become its flows.

  template <typename Team>
  TFA_HOST_DEVICE void operator()(int64_t step, const Team& team) const {
    const DtwBatch& batch = inputs.batch;
    const DtwTile tile = batch.TileOfWave(wave, step);
    if (tile.is_padding() || !gradients.inflows.Reach(tile)) return;
    // The cells of a diagonal are neighbours in memory.
    W* table = tables + step * kWays * batch.height * batch.width;
    const auto flow = [&](int way, int i, int j) -> W& {
      return table[(way * tile.width + (i + j) % tile.width) * tile.height + i];
    };
    SweepDtwTile(inputs, tile, gradients.borders, totals + step * 3 * batch.height, team,
                 [&](int i, int j, double, const W* shares) {
                   for (int way = 0; way < kWays; ++way) flow(way, i, j) = shares[way];
                 });

    for (int d = tile.diagonals() - 1; d >= 0; --d) {
      team.ForEach(tile.end(d) - tile.first(d), [&](int64_t k) {
        const int i = tile.first(d) + k, j = d - i;
        const bool has_below = i + 1 < tile.height, has_right = j + 1 < tile.width;
        W through = gradients.inflows.Into(tile, i, j);
        if (has_below) through += flow(kUp, i + 1, j);
        if (has_right) through += flow(kLeft, i, j + 1);
        if (has_below && has_right) through += flow(kDiagonal, i + 1, j + 1);
        for (int way = 0; way < kWays; ++way)
          flow(way, i, j) *= ZeroIfBelow(through, kNegligible<W>);
      });
    }
    team.ForEach(kDtwSide, [&](int64_t k) { gradients.inflows.HandOn(tile, k, flow); });

    const int64_t features = batch.features, x_start = batch.XStart(tile);
    const int64_t y_start = batch.YStart(tile);
    team.ForEach((tile.height + tile.width) * features, [&](int64_t k) {
      const bool is_x = k < tile.height * features;
      const int own = k / features - (is_x ? 0 : tile.height);
      const int64_t f = k % features;
      W pull = 0;
      for (int other = 0; other < (is_x ? tile.width : tile.height); ++other) {
        const int i = is_x ? own : other, j = is_x ? other : own;
        pull += (flow(kUp, i, j) + flow(kLeft, i, j) + flow(kDiagonal, i, j)) *
                (Widen(inputs.x[x_start + i * features + f]) -
                 Widen(inputs.y[y_start + j * features + f]));
      }
      W* sums = is_x ? gradients.d_x + x_start : gradients.d_y + y_start;
      sums[own * features + f] += (is_x ? 2 : -2) * gradients.d_losses[tile.example] * pull;
    });
  }
};

template <typename Launcher, typename T>
struct SoftDtwGpu {
  using W = Wide<T>;

  Launcher launcher;

  void Forward(const DtwInputs<T>& inputs, double* borders) const {
    const DtwBatch& batch = inputs.batch;
    double* totals = ScratchForWave<double>(batch, 3 * batch.height);
    for (int64_t wave = 0; wave < batch.waves(); ++wave) {
      launcher.ForEachTeam(batch.size * batch.TilesOfExample(wave), batch.height,
                           DtwForwardStep<T>{inputs, wave, borders, totals});
    }
  }

  void Backward(const DtwInputs<T>& inputs, const DtwGradients<W>& gradients) const {
    const DtwBatch& batch = inputs.batch;
    double* totals = ScratchForWave<double>(batch, 3 * batch.height);
    W* tables = ScratchForWave<W>(batch, kWays * batch.height * batch.width);
    for (int64_t wave = batch.waves() - 1; wave >= 0; --wave) {
      launcher.ForEachTeam(batch.size * batch.TilesOfExample(wave), 2 * batch.border_size(),
                           DtwBackwardStep<T>{inputs, gradients, wave, totals, tables});
    }
  }

  template <typename U>
  U* ScratchForWave(const DtwBatch& batch, int64_t count) const {
    return launcher.template Scratch<U>(
        ElementCount({batch.size, std::min(batch.rows, batch.columns), count}));
  }
};

}  // namespace tfa
