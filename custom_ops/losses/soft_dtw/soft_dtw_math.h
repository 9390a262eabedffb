// Soft dynamic time warping (Cuturi and Blondel, 2017), for either device.
//
// A cell's total is its squared distance plus the soft minimum of the totals above it, to its left
// and diagonally before it. Totals are doubles, so that a long series does not round away the
// differences that a small gamma tells apart. Each of the three has a share in the soft minimum.
// The gradient lets a flow of 1 run back from the last cell in those shares. What passes through a
// cell is the probability that the alignment does.
#pragma once

#include "custom_ops/losses/soft_dtw/soft_dtw_geometry.h"

namespace tfa {

constexpr double kUnreachable = std::numeric_limits<double>::infinity();

// Smaller shares and flows count as zero. Their products are then never subnormal, which is slow,
// and the gradient skips the tiles that no flow reaches.
template <typename W>
constexpr W kNegligible = sizeof(W) == 4 ? 1e-18 : 1e-150;

template <typename V, typename W>
TFA_HOST_DEVICE V ZeroIfBelow(V x, W limit) {
  return x < limit ? V{} : x;
}

// 1 / gamma, but finite: with a gamma of 0 the least total takes all, and equal ones share alike.
TFA_HOST_DEVICE double Sharpness(double gamma) { return 1 / (gamma > 1e-300 ? gamma : 1e-300); }

template <typename T, typename W = Wide<T>>
struct DtwInputs {
  DtwBatch batch;
  const T *x, *y;
  const W* gamma;
};

// The totals in row -1 and column -1 of a tile.
struct DtwSurroundings {
  const double *row, *column;  // Null at the edge of the table.
  double corner;

  TFA_HOST_DEVICE DtwSurroundings(const DtwBatch& batch, const DtwTile& tile,
                                  const double* borders) {
    const int64_t size = batch.border_size();
    row = tile.row > 0 ? borders + (tile.index - batch.columns) * size : nullptr;
    column = tile.column > 0 ? borders + (tile.index - 1) * size + batch.width : nullptr;
    corner = row && column ? row[batch.width - 1 - size] : row || column ? kUnreachable : 0;
  }

  TFA_HOST_DEVICE double Above(int j) const { return j < 0 ? corner : row ? row[j] : kUnreachable; }
  TFA_HOST_DEVICE double Beside(int i) const { return column ? column[i] : kUnreachable; }
};

// One example's loss, from its last tile. Only an empty series aligns with an empty one.
template <typename W>
struct DtwLossStep {
  DtwBatch batch;
  const double* borders;
  W* losses;

  TFA_HOST_DEVICE void operator()(int64_t example) const {
    const int64_t i = batch.XLength(example) - 1, j = batch.YLength(example) - 1;
    if (i < 0 || j < 0) {
      losses[example] = i == j ? 0 : kUnreachable;
      return;
    }
    const DtwTile tile = batch.Tile(example, i / kDtwSide, j / kDtwSide);
    losses[example] = borders[tile.index * batch.border_size() + tile.width - 1];
  }
};

enum DtwWay { kUp, kLeft, kDiagonal, kWays };

// What flows into each tile: a border's worth from below and from the right, and then what comes
// diagonally into its last cell. Each has one writer, and starts as zero.
template <typename W>
struct DtwInflows {
  DtwBatch batch;
  W* data;

  static int64_t SizeFor(const DtwBatch& batch) {
    return batch.tiles() * (batch.border_size() + 1);
  }
  TFA_HOST_DEVICE W* Of(int64_t index) const { return data + index * (batch.border_size() + 1); }

  TFA_HOST_DEVICE bool Reach(const DtwTile& tile) const {
    bool any = tile.is_last;
    for (int k = 0; k <= batch.border_size(); ++k) any |= Of(tile.index)[k] != 0;
    return any;
  }

  TFA_HOST_DEVICE W Into(const DtwTile& tile, int i, int j) const {
    const W* own = Of(tile.index);
    const bool is_lowest = i == tile.height - 1, is_rightmost = j == tile.width - 1;
    return (is_lowest ? own[j] : 0) + (is_rightmost ? own[batch.width + i] : 0) +
           (is_lowest && is_rightmost ? own[batch.border_size()] + tile.is_last : 0);
  }

  // Hands on what leaves the tile at place k of its first row and column. `flow(way, i, j)` is what
  // leaves a cell.
  template <typename Flow>
  TFA_HOST_DEVICE void HandOn(const DtwTile& tile, int k, const Flow& flow) const {
    const int64_t above = tile.index - batch.columns;
    if (tile.row > 0 && k < tile.width)
      Of(above)[k] = flow(kUp, 0, k) + (k + 1 < tile.width ? flow(kDiagonal, 0, k + 1) : 0);
    if (tile.column > 0 && k < tile.height) {
      Of(tile.index - 1)[batch.width + k] =
          flow(kLeft, k, 0) + (k + 1 < tile.height ? flow(kDiagonal, k + 1, 0) : 0);
    }
    if (tile.row > 0 && tile.column > 0 && k == 0)
      Of(above - 1)[batch.border_size()] = flow(kDiagonal, 0, 0);
  }
};

// `d_x` and `d_y` start as zero. The tiles add to them from the last to the first.
template <typename W>
struct DtwGradients {
  const double* borders;
  const W* d_losses;
  DtwInflows<W> inflows;
  W *d_x, *d_y;
};

}  // namespace tfa
