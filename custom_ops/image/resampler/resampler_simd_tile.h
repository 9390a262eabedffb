// The first stage of every CPU loop: it locates a run of points, a vector of them at a time.
// The second stage then takes one point at a time, and a vector of its channels.
#pragma once

#include "custom_ops/image/resampler/resampler_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
// One copy for each instruction set.
namespace {

constexpr int kTilePoints = 256;

template <typename P>
struct Tile {
  // A vector that starts at the last point still fits.
  alignas(64) P x[kTilePoints + kLanes<P>], y[kTilePoints + kLanes<P>];
  alignas(64) P dx[kTilePoints], dy[kTilePoints];
  alignas(64) int32_t column[kTilePoints], row[kTilePoints];
  int64_t image;
  int64_t first;  // Counted through the whole batch.
  int count;
  int64_t ahead;  // From a point's pixel to one that a later row of the output will probably read.
};

// The processor cannot foresee a slanted or jittered path through an image, so the loops fetch
// this many rows of the output ahead.
constexpr int kRowsAhead = 8;

// The address need not exist.
TFA_INLINE void Prefetch(const void* base, int64_t bytes) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(base) + bytes), 0,
                     2);
}

// 0, 1, 2 and so on.
template <typename V>
TFA_INLINE V LaneNumbers() {
  V numbers = {};
  for (int i = 0; i < kLaneCount<V>; ++i) numbers[i] = i;
  return numbers;
}

// A bit for each negative lane.
TFA_INLINE uint32_t SignBits(Vec<int32_t> v) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask(BitCast<__m512i>(v));
#elif defined(__AVX2__) && !defined(TFA_BUILD_AVX512)
  return _mm256_movemask_ps(BitCast<__m256>(v));
#else
  uint32_t bits = 0;
  for (int i = 0; i < kLanes<float>; ++i) bits |= uint32_t{v[i] < 0} << i;
  return bits;
#endif
}

inline int64_t TilesPerImage(const Sampling& s) { return CeilDiv(s.points, kTilePoints); }

template <typename P>
__attribute__((noinline)) void ProjectGrid(const Sampling& s, const P* transforms, Tile<P>& tile) {
  const P* t = transforms + tile.image * s.transform_stride;
  const auto step = [](P per_row) -> int64_t {
    return Abs(per_row) < 64 ? kRowsAhead * per_row : 0;
  };
  tile.ahead = step(t[4]) * s.width + step(t[1]);
  const int64_t first = tile.first - tile.image * s.points;
  if (t[6] != 0 || t[7] != 0) return ProjectRun(s, t, first, tile.count, tile.x, tile.y);
  // An affine map gives the same bits without the divisions.
  const P a0 = t[0], a1 = t[1], a2 = t[2], b0 = t[3], b1 = t[4], b2 = t[5];
  ForEachGridRow(s, first, tile.count, [&](int begin, int end, int shift, P row) {
    const P a = RoundedProduct(a1, row), b = RoundedProduct(b1, row);
    Vec<P> column = LaneNumbers<Vec<P>>() + P(begin + shift);
    for (int i = begin; i < end; i += kLanes<P>, column += P(kLanes<P>)) {
      Store(RoundedProduct(a0, column) + a + a2, tile.x + i);
      Store(RoundedProduct(b0, column) + b + b2, tile.y + i);
    }
  });
}

template <typename P>
__attribute__((noinline)) void ReadPoints(const Sampling& s, const P* __restrict pairs,
                                          Tile<P>& tile) {
  // Dense points are likely to cover the image row by row.
  tile.ahead = s.points >= s.height * s.width / 4 ? kRowsAhead * s.width : 0;
  P* __restrict first = s.layout == Layout::kXy ? tile.x : tile.y;
  P* __restrict second = s.layout == Layout::kXy ? tile.y : tile.x;
  for (int i = 0; i < tile.count; ++i) {
    first[i] = pairs[2 * i];
    second[i] = pairs[2 * i + 1];
  }
  if (s.layout != Layout::kFlow) return;
  const int64_t start = tile.first - tile.image * s.points;
  ForEachGridRow(s, start, tile.count, [&](int begin, int end, int shift, P row) {
    for (int i = begin; i < end; ++i) {
      first[i] = row - first[i];
      second[i] = static_cast<P>(i + shift) - second[i];
    }
  });
}

template <typename P>
__attribute__((noinline)) void LocatePoints(const Sampling s, Tile<P>& tile) {
  using Whole = Vec<int32_t, kLanes<P>>;
  const auto locate = [&](Border border, bool nearest) __attribute__((always_inline)) {
    Sampling known = s;
    known.border = border, known.nearest = nearest;
    for (int i = 0, count = tile.count; i < count; i += kLanes<P>) {
      const auto cell = Locate(known, Load(tile.x + i), Load(tile.y + i));
      StoreRaw(__builtin_convertvector(cell.column, Whole), tile.column + i);
      StoreRaw(__builtin_convertvector(cell.row, Whole), tile.row + i);
      if (nearest) continue;
      Store(cell.dx, tile.dx + i);
      Store(cell.dy, tile.dy + i);
    }
  };
  // The commonest calls get loops without branches.
  if (s.border != Border::kConstant) return locate(s.border, s.nearest);
  s.nearest ? locate(Border::kConstant, true) : locate(Border::kConstant, false);
}

template <typename From, typename To>
__attribute__((noinline)) void Convert(const From* from, int64_t count, To* to) {
  Map([](auto v) { return v; }, 0, count, to, from);
}

// `values` as Wide<T>: themselves, or a copy in `buffer`.
template <typename T>
TFA_INLINE const Wide<T>* Widened(const T* values, int64_t count, Wide<T>* buffer) {
  if constexpr (std::is_same_v<T, Wide<T>>) {
    return values;
  } else {
    Convert(values, count, buffer);
    return buffer;
  }
}

// Makes `tile`, which must have been zeroed once, the batch's tile number `index`.
template <typename Q>
__attribute__((noinline)) void LoadTile(const Sampling& s, const Q* coordinates, int64_t index,
                                        Tile<Wide<Q>>& tile) {
  const int64_t tiles = TilesPerImage(s), offset = index % tiles * kTilePoints;
  tile.image = index / tiles;
  tile.first = tile.image * s.points + offset;
  tile.count = std::min<int64_t>(kTilePoints, s.points - offset);
  Wide<Q> buffer[2 * kTilePoints];
  if (s.layout != Layout::kProjective) {
    ReadPoints(s, Widened(coordinates + 2 * tile.first, 2 * tile.count, buffer), tile);
  } else if constexpr (std::is_same_v<Q, Wide<Q>>) {
    ProjectGrid(s, coordinates, tile);
  }
  LocatePoints(s, tile);
}

// Calls `visit(tile)` for each tile of the batch, in parallel.
template <typename Q, typename Visit>
void ForEachTile(const Threads& threads, const Sampling& s, const Q* coordinates, Visit visit) {
  // Copies are so quick that a small photo is not worth a second thread.
  const int64_t per_point = s.nearest ? 1 + s.channels / 4 : s.channels + 4;
  const int64_t cost = std::min<int64_t>(s.points, kTilePoints) * per_point;
  threads.For(s.batch * TilesPerImage(s), BlockFor(cost), [&](int64_t begin, int64_t end) {
    Tile<Wide<Q>> tile = {};
    for (int64_t index = begin; index < end; ++index) {
      LoadTile(s, coordinates, index, tile);
      visit(tile);
    }
  });
}

}  // namespace
}  // namespace tfa
