// How CLAHE cuts images into tiles, which is as OpenCV does.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/algorithms/images.h"

namespace tfa {

// The centres of the tiles cut an axis into `tiles + 1` cells. The pixels of cell i blend the
// tables of tiles i - 1 and i.
struct TiledAxis {
  int64_t pixels, tiles, side;

  // Tiles that overhang the image see it mirrored about its last pixel.
  int64_t Source(int64_t i) const {
    if (i < pixels) return i;
    const int64_t period = std::max<int64_t>(1, 2 * (pixels - 1));
    return std::min(i % period, period - i % period);
  }

  int64_t Cell(int64_t i) const { return (2 * i + side) / (2 * side); }
  int64_t CellStart(int64_t cell) const {
    return std::clamp<int64_t>(cell * side - side / 2, 0, pixels);
  }
  int64_t TileBefore(int64_t cell) const { return std::max<int64_t>(cell - 1, 0); }
  int64_t TileAfter(int64_t cell) const { return std::min(cell, tiles - 1); }

  // The weight of the tile after a pixel.
  float Weight(int64_t i) const {
    return static_cast<float>((2 * i + side) % (2 * side)) / static_cast<float>(2 * side);
  }
};

struct ClaheGeometry {
  int64_t batch, channels;
  TiledAxis y, x;
  int32_t area;  // Of a tile.
  int32_t most;  // What one bin of its histogram may hold.

  int64_t row_size() const { return x.pixels * channels; }
};

inline ClaheGeometry CheckClahe(const Shape& shape, double clip_limit, const Shape& grid,
                                int64_t levels) {
  const Shape images = WithFourAxes(shape, "images");
  Require(grid.size() == 2 && std::min(grid[0], grid[1]) > 0,
          "`grid_shape` must be two positive integers, got ", grid, ".");
  Require(clip_limit >= 0, "`clip_limit` must be at least 0, got ", clip_limit, ".");
  // If either side is uneven, OpenCV enlarges the tiles along both.
  const bool uneven = images[1] % grid[0] != 0 || images[2] % grid[1] != 0;
  const auto cut = [&](int64_t pixels, int64_t tiles) {
    // Tiles beyond the last pixel affect nothing.
    return TiledAxis{pixels, std::min(tiles, pixels), pixels / tiles + uneven};
  };
  const TiledAxis y = cut(images[1], grid[0]), x = cut(images[2], grid[1]);
  const int64_t area = ElementCount({y.side, x.side});
  Require(area <= INT32_MAX, "`grid_shape` must leave tiles of fewer than 2^31 pixels.");
  const double most = clip_limit > 0 && area > 0 ? clip_limit * area / levels : area;
  return {images[0],
          images[3],
          y,
          x,
          static_cast<int32_t>(area),
          static_cast<int32_t>(std::max(1.0, std::min<double>(most, area)))};
}

}  // namespace tfa
