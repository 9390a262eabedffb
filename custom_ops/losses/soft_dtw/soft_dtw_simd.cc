// Shares the tiles among the threads.
#include "custom_ops/losses/soft_dtw/soft_dtw_cpu.h"
#include "custom_ops/losses/soft_dtw/soft_dtw_simd_tile.h"

namespace tfa {
namespace {

// Calls `visit(sweeps, tile)` after the tiles that it depends on. Whole examples go to the threads
// if there are enough, and otherwise the tiles of a wave. The sums have one order either way.
template <typename W, typename Visit>
void ForTiles(const Threads& threads, const DtwBatch& batch, W gamma, bool backwards,
              const Visit& visit) {
  const auto run = [&](int64_t count, int64_t block, const auto& tile_at) {
    threads.For(count, block, [&](int64_t begin, int64_t end) {
      TileSweeps<W> sweeps(batch, gamma, backwards);
      for (int64_t i = begin; i < end; ++i) {
        const DtwTile tile = tile_at(i);
        if (!tile.is_padding()) visit(sweeps, tile);
      }
    });
  };
  if (batch.tiles() == 0) return;
  const int64_t each = batch.rows * batch.columns;
  const int64_t block = BlockFor(batch.height * batch.width * (4 + batch.features / 8) + 256);
  if (threads.count() == 1 || batch.size >= 4 * threads.count() ||
      std::min(batch.rows, batch.columns) == 1) {
    return run(batch.tiles(), CeilDiv(block, each) * each, [&](int64_t i) {
      const int64_t k = backwards ? each - 1 - i % each : i % each;
      return batch.Tile(i / each, k / batch.columns, k % batch.columns);
    });
  }
  for (int64_t step = 0; step < batch.waves(); ++step) {
    const int64_t wave = backwards ? batch.waves() - 1 - step : step;
    const int64_t count = batch.size * batch.TilesOfExample(wave);
    run(count, std::max(block, count / (4 * threads.count())),
        [&](int64_t i) { return batch.TileOfWave(wave, i); });
  }
}

}  // namespace

template <Isa kIsa, typename T>
void SoftDtwCpu<kIsa, T>::Forward(const DtwInputs<T>& inputs, double* borders) const {
  ForTiles(threads, inputs.batch, *inputs.gamma, false, [&](auto& sweeps, const DtwTile& tile) {
    double* border = borders + tile.index * inputs.batch.border_size();
    sweeps.Forward(tile, inputs.x, inputs.y, borders, border);
  });
}

template <Isa kIsa, typename T>
void SoftDtwCpu<kIsa, T>::Backward(const DtwInputs<T>& inputs,
                                   const DtwGradients<Wide<T>>& gradients) const {
  ForTiles(threads, inputs.batch, *inputs.gamma, true, [&](auto& sweeps, const DtwTile& tile) {
    if (!gradients.inflows.Reach(tile)) return;
    sweeps.Forward(tile, inputs.x, inputs.y, gradients.borders, nullptr);
    sweeps.Backward(tile, inputs.x, inputs.y, gradients);
  });
}

template struct SoftDtwCpu<kThisIsa, Half>;
template struct SoftDtwCpu<kThisIsa, BFloat16>;
template struct SoftDtwCpu<kThisIsa, float>;
template struct SoftDtwCpu<kThisIsa, double>;

}  // namespace tfa
