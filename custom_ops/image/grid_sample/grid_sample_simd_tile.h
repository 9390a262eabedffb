// The first stage of every CPU loop: it locates a run of points, a vector of them at a time.
#pragma once

#include "custom_ops/image/grid_sample/grid_sample_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
// One copy for each instruction set.
namespace {

// No power of two, which would send all of a tile's arrays to the same few sets of the cache.
constexpr int kTilePoints = 112;

// What holds along at least one axis of a point.
enum Trait : int32_t { kLacksATap = 1, kLacksAllTaps = 2, kAvoidsLastPixel = 4 };

template <typename P>
struct Tile {
  struct Axis {
    alignas(64) P coordinate[kTilePoints], weight[4][kTilePoints], slope[4][kTilePoints];
    alignas(64) int32_t pixel[4][kTilePoints];
  };

  Axis axes[3];
  alignas(64) int32_t traits[kTilePoints];
  int64_t image;
  int64_t first;  // Counted through the whole batch.
  int count;

  // Whether all taps exist, and a load may run on into the next pixel.
  bool IsPlain(int i) const { return traits[i] == kAvoidsLastPixel; }
  bool IsOutside(int i) const { return traits[i] & kLacksAllTaps; }

  template <int kAxes, int kTaps, bool kPlain>
  TFA_INLINE Stencil<kAxes, kTaps, P> At(const GridSampling& s, int i) const {
    Stencil<kAxes, kTaps, P> stencil;
    for (int a = 0; a < kAxes; ++a) {
      for (int k = 0; k < kTaps; ++k) {
        const int64_t pixel = axes[a].pixel[k][i];
        stencil.offset[a][k] = kPlain || pixel >= 0 ? pixel * s.Stride(a) : stencil.kMissing;
        stencil.weight[a][k] = axes[a].weight[k][i];
        stencil.slope[a][k] = axes[a].slope[k][i];
      }
    }
    return stencil;
  }
};

inline int64_t TilesPerImage(const Sampling& s) { return CeilDiv(s.points, kTilePoints); }

template <int kAxes, typename P>
TFA_INLINE void ReadGrid(const P* __restrict grid, Tile<P>& __restrict tile) {
  for (int i = 0, count = tile.count; i < count; ++i)
    for (int a = 0; a < kAxes; ++a) tile.axes[a].coordinate[i] = grid[kAxes * i + a];
}

template <typename P>
__attribute__((noinline)) void ReadCoordinates(const GridSampling& s, const P* coordinates,
                                               Tile<P>& tile) {
  if (s.layout != Layout::kProjective) {
    const P* grid = coordinates + s.axes * tile.first;
    return s.axes == 2 ? ReadGrid<2>(grid, tile) : ReadGrid<3>(grid, tile);
  }
  ProjectRun(s, coordinates + tile.image * s.transform_stride, tile.first - tile.image * s.points,
             tile.count, tile.axes[0].coordinate, tile.axes[1].coordinate);
}

template <int kTaps, typename P>
__attribute__((noinline)) void LocateTile(const GridSampling s, bool with_slopes, Tile<P>& tile) {
  using Whole = Vec<int32_t, kLanes<P>>;
  const auto whole = [](auto v) { return __builtin_convertvector(v, Whole); };
  memset(tile.traits, 0, sizeof(tile.traits));
  for (int a = 0; a < s.axes; ++a) {
    auto& axis = tile.axes[a];
    const int32_t size = s.Side(a);
    for (int i = 0, count = tile.count; i < count; i += kLanes<P>) {
      const auto taps = LocateOnAxis<kTaps>(s, a, Load(axis.coordinate + i));
      for (int k = 0; k < kTaps; ++k) {
        StoreRaw(whole(taps.pixel[k]), axis.pixel[k] + i);
        Store(taps.weight[k], axis.weight[k] + i);
        if (with_slopes) Store(taps.slope[k], axis.slope[k] + i);
      }
      const Whole ends = whole(taps.pixel[0]) | whole(taps.pixel[kTaps - 1]);
      const Whole last = whole(LastPixel(taps));
      const Whole traits = ((ends < 0) & +kLacksATap) | ((last < 0) & +kLacksAllTaps) |
                           ((last < size - 1) & +kAvoidsLastPixel);
      StoreRaw(LoadRaw<Whole>(tile.traits + i) | traits, tile.traits + i);
    }
  }
}

// Makes `tile`, which must have been zeroed once, the batch's tile number `index`.
template <typename P>
void LoadTile(const GridSampling& s, const P* coordinates, int64_t index, bool with_slopes,
              Tile<P>& tile) {
  const int64_t tiles = TilesPerImage(s), offset = index % tiles * kTilePoints;
  tile.image = index / tiles;
  tile.first = tile.image * s.points + offset;
  tile.count = std::min<int64_t>(kTilePoints, s.points - offset);
  ReadCoordinates(s, coordinates, tile);
  const auto locate = s.taps == 1   ? LocateTile<1, P>
                      : s.taps == 2 ? LocateTile<2, P>
                                    : LocateTile<4, P>;
  locate(s, with_slopes, tile);
}

inline int64_t CostOfAPoint(const GridSampling& s) { return s.channels * s.taps + 8; }

// Calls `visit(tile)` for each tile of the batch, in parallel.
template <typename P, typename Visit>
void ForEachTile(const Threads& threads, const GridSampling& s, const P* coordinates,
                 bool with_slopes, const Visit& visit) {
  const int64_t cost = std::min<int64_t>(s.points, kTilePoints) * CostOfAPoint(s);
  threads.For(s.batch * TilesPerImage(s), BlockFor(cost), [&](int64_t begin, int64_t end) {
    Tile<P> tile = {};
    for (int64_t index = begin; index < end; ++index) {
      LoadTile(s, coordinates, index, with_slopes, tile);
      visit(tile);
    }
  });
}

}  // namespace
}  // namespace tfa
