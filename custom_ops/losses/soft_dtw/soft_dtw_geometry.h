// A checked batch of pairs of series, and the tiles of their tables.
//
// Cell (i, j) of a table pairs step i of x with step j of y. Of the table only each tile's last row
// and column, its border, is kept. The gradient computes a tile again from the borders before it.
// Tiles of one wave, where the row and the column have the same sum, do not depend on each other.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/core/tensor.h"

namespace tfa {

// The same side is in tensorflow_addons/losses/_soft_dtw_op.py.
constexpr int kDtwSide = 64;

struct DtwTile {
  int64_t example, row, column;  // Counted in tiles.
  int64_t index;                 // Among all tiles of the batch.
  int height, width;             // One is 0 if the tile is all padding.
  bool is_last;

  TFA_HOST_DEVICE bool is_padding() const { return height == 0 || width == 0; }
  TFA_HOST_DEVICE int diagonals() const { return height + width - 1; }
  // Diagonal d has the cells (i, d - i) for i from `first(d)` to before `end(d)`.
  TFA_HOST_DEVICE int first(int d) const { return d < width ? 0 : d - width + 1; }
  TFA_HOST_DEVICE int end(int d) const { return d < height ? d + 1 : height; }
};

struct DtwBatch {
  int64_t size, x_steps, y_steps, features;
  const int32_t *x_lengths, *y_lengths;  // Null without padding.

  int64_t rows = CeilDiv(x_steps, kDtwSide), columns = CeilDiv(y_steps, kDtwSide);  // Of tiles.
  int height = Side(x_steps), width = Side(y_steps);

  TFA_HOST_DEVICE static int Side(int64_t steps) {
    return steps < 0 ? 0 : steps < kDtwSide ? steps : kDtwSide;
  }
  TFA_HOST_DEVICE int64_t XLength(int64_t i) const { return x_lengths ? x_lengths[i] : x_steps; }
  TFA_HOST_DEVICE int64_t YLength(int64_t i) const { return y_lengths ? y_lengths[i] : y_steps; }

  // A border is a tile's last row, and from `width` on its last column.
  TFA_HOST_DEVICE int border_size() const { return width + height; }
  Shape borders_shape() const { return {size, rows, columns, border_size()}; }
  int64_t tiles() const { return size * rows * columns; }

  int64_t waves() const { return tiles() > 0 ? rows + columns - 1 : 0; }
  TFA_HOST_DEVICE int64_t FirstRow(int64_t wave) const {
    return wave < columns ? 0 : wave - columns + 1;
  }
  TFA_HOST_DEVICE int64_t TilesOfExample(int64_t wave) const {
    return (wave < rows ? wave + 1 : rows) - FirstRow(wave);
  }

  TFA_HOST_DEVICE DtwTile Tile(int64_t example, int64_t row, int64_t column) const {
    const int64_t down = XLength(example) - row * kDtwSide;
    const int64_t across = YLength(example) - column * kDtwSide;
    const int64_t index = (example * rows + row) * columns + column;
    return {example,
            row,
            column,
            index,
            Side(down),
            Side(across),
            down <= kDtwSide && across <= kDtwSide};
  }

  // Tile i of a wave through the whole batch.
  TFA_HOST_DEVICE DtwTile TileOfWave(int64_t wave, int64_t i) const {
    const int64_t count = TilesOfExample(wave), row = FirstRow(wave) + i % count;
    return Tile(i / count, row, wave - row);
  }

  // Where a tile's steps start in x and in y.
  TFA_HOST_DEVICE int64_t XStart(const DtwTile& tile) const {
    return (tile.example * x_steps + tile.row * kDtwSide) * features;
  }
  TFA_HOST_DEVICE int64_t YStart(const DtwTile& tile) const {
    return (tile.example * y_steps + tile.column * kDtwSide) * features;
  }
};

struct DtwFault {
  enum Kind { kNone, kGamma, kXLength, kYLength } kind;
  double value;
};

// What is wrong with gamma, and then with each example. A GPU waits once for them all.
template <typename W>
struct DtwFaults {
  DtwBatch batch;
  const W* gamma;

  TFA_HOST_DEVICE DtwFault operator[](int64_t i) const {
    if (i == 0) {
      const bool is_good = *gamma >= 0 && *gamma <= std::numeric_limits<W>::max();
      return {is_good ? DtwFault::kNone : DtwFault::kGamma, *gamma};
    }
    const int64_t x = batch.XLength(i - 1), y = batch.YLength(i - 1);
    if (x < 0 || x > batch.x_steps) return {DtwFault::kXLength, static_cast<double>(x)};
    return {y < 0 || y > batch.y_steps ? DtwFault::kYLength : DtwFault::kNone,
            static_cast<double>(y)};
  }
};

struct IsDtwFault {
  TFA_HOST_DEVICE bool operator()(DtwFault fault) const { return fault.kind != DtwFault::kNone; }
};

// A scalar in place of the lengths means that there is no padding.
template <typename Backend, typename W>
DtwBatch CheckDtwBatch(const Backend& backend, const Shape& x, const Shape& y,
                       const Tensor<const int32_t>& x_lengths,
                       const Tensor<const int32_t>& y_lengths, const W* gamma) {
  RequireRank(x, 3, "x");
  RequireRank(y, 3, "y");
  RequireShape(y, {x[0], y[1], x[2]}, "y");
  const auto given = [&](const Tensor<const int32_t>& lengths, const char* name) {
    if (!lengths.shape.empty()) RequireShape(lengths.shape, {x[0]}, name);
    return lengths.shape.empty() ? nullptr : lengths.data;
  };
  const DtwBatch batch{
      x[0], x[1], y[1], x[2], given(x_lengths, "x_lengths"), given(y_lengths, "y_lengths")};
  ElementCount(batch.borders_shape());
  if (const auto bad = backend.Find(DtwFaults<W>{batch, gamma}, 1 + batch.size, IsDtwFault{})) {
    const auto [kind, value] = bad->value;
    Require(kind != DtwFault::kGamma, "`gamma` must be finite and at least 0, got ", value, ".");
    const bool is_x = kind == DtwFault::kXLength;
    Fail(Code::kInvalidArgument, is_x ? "`x_lengths`" : "`y_lengths`", " must be from 0 to ",
         is_x ? x[1] : y[1], ", got ", static_cast<int64_t>(value), ".");
  }
  return batch;
}

}  // namespace tfa
