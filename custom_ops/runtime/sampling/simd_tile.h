// The first stage of every CPU loop: it locates a run of points, a vector of them at a time.
#pragma once

#include "custom_ops/runtime/sampling/stencil.h"
#include "custom_ops/runtime/simd/rows.h"

namespace tfa {
// One copy for each instruction set.
namespace {

// Enough to spread the cost of starting each stage, while a tile stays in the first cache.
constexpr int kTilePoints = 384;

// A point is plain if all its taps lie within the image, and 16 elements may be loaded from each.
// These stand for the corners of the others.
constexpr int32_t kOnEdge = -1, kOutside = -2;

// The processor cannot foresee a slanted or jittered path through an image, so the loops fetch
// this many rows of the output ahead, or planes of a volume's strip.
constexpr int kRowsAhead = 8;

// The address need not exist. The line goes to the second cache, or with kSoon to the first.
template <bool kSoon = false>
TFA_INLINE void Prefetch(const void* base, int64_t bytes) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(base) + bytes), 0,
                     kSoon ? 3 : 2);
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

// A value for each point. A vector that starts at the last point still fits.
template <typename T>
using ByPoint = T[kTilePoints + 16];

// Some consecutive points of an image.
template <typename P>
struct Run {
  alignas(64) ByPoint<P> coordinate[3];
  int64_t first;
  int count;
  int64_t ahead;  // From a point's pixel to one that a later row of the output will probably read.
  const void* given;  // Where the caller's coordinates of this run begin.

  // Calls `visit(begin, end, shift, row)` for each stretch of the points that lies in one row of
  // the grid. Point i of the stretch is in column i + shift.
  template <typename Visit>
  TFA_INLINE void ForEachGridRow(const Sampling& s, Visit visit) const {
    int row = first / s.columns, column = first % s.columns;
    for (int begin = 0, end; begin < count; begin = end, column = 0, ++row) {
      end = std::min<int64_t>(count, begin + s.columns - column);
      visit(begin, end, column - begin, row);
    }
  }

  __attribute__((noinline)) void ProjectGrid(const Sampling& s, const P* transform) {
    P t[8];
    std::copy_n(transform, 8, t);
    const auto step = [](P per_row) -> int64_t {
      return Abs(per_row) < 64 ? (kRowsAhead * per_row) : 0;
    };
    ahead = step(t[4]) * s.width + step(t[1]);
    given = coordinate;
    ForEachGridRow(s, [&](int begin, int end, int shift, P row) {
      if (t[6] != 0 || t[7] != 0) {
        for (int i = begin; i < end; ++i)
          for (int a = 0; a < 2; ++a) coordinate[a][i] = Project<P>(t, a, i + shift, row);
        return;
      }
      // An affine map gives the same bits without the divisions.
      const P a = RoundedProduct(t[1], row), b = RoundedProduct(t[4], row);
      Vec<P> column = LaneNumbers<Vec<P>>() + P(begin + shift);
      for (int i = begin; i < end; i += kLanes<P>, column += P(kLanes<P>)) {
        Store(RoundedProduct(t[0], column) + a + t[2], coordinate[0] + i);
        Store(RoundedProduct(t[3], column) + b + t[5], coordinate[1] + i);
      }
    });
  }

  __attribute__((noinline)) void Read(const Sampling& s, const P* __restrict numbers) {
    // Dense points are likely to cover an image row by row, and a volume plane by plane.
    ahead = s.points < s.pixels() / 4 ? 0 : kRowsAhead * s.Stride(s.axes - 1);
    const int points = count;
    if (s.axes == 3) {
      for (int i = 0; i < points; ++i)
        for (int a = 0; a < 3; ++a) coordinate[a][i] = numbers[3 * i + a];
      return;
    }
    P* __restrict former = coordinate[s.Slot(0)], * __restrict latter = coordinate[s.Slot(1)];
    for (int i = 0; i < points; ++i) former[i] = numbers[2 * i], latter[i] = numbers[2 * i + 1];
    if (s.layout != Layout::kFlow) return;
    ForEachGridRow(s, [&](int begin, int end, int shift, P row) {
      for (int i = begin; i < end; ++i)
        former[i] = row - former[i], latter[i] = static_cast<P>(i + shift) - latter[i];
    });
  }
};

// How much a tile holds of each point. Points on an edge always get their weights.
enum class Detail { kCorners, kWeights, kSlopes };

// Which tile of an image to take, and which comes after it.
struct Turn {
  int64_t index, next;
};

// A run of points with their places. It must be zeroed once, since vectors run on past `count`.
template <int kAxes, int kTaps, typename P>
struct Tile : Run<P> {
  alignas(64) ByPoint<int32_t> corner;  // The pixel of a plain point's first tap.
  alignas(64) ByPoint<int32_t> first_tap[kAxes];
  alignas(64) ByPoint<P> weight[kAxes][kTaps];
  alignas(64) ByPoint<P> scale[kAxes], slope[kAxes][kTaps == 4 ? 4 : 1];  // For ForPoints alone.

  int64_t to_next;  // From these points to those of the next tile.
  bool has_edge;    // False if no point is on an edge.

  // Plain points have corners below this.
  static int32_t CornerLimit(const Sampling& s) {
    using Numbers = Taps<kAxes, kTaps>;
    const int64_t excess = kTaps == 1 ? 0 : s.channels >= 16 ? 1 : 16;
    const int64_t limit = s.pixels() - Numbers::Offset(s, Numbers::kCount - 1) - excess;
    return s.pixels() > INT32_MAX ? 0 : std::max<int64_t>(0, limit);
  }

  template <typename Rule, typename Q>
  void Load(const Sampling& s, const Q* coordinates, int64_t image, Turn turn,
            Detail detail = Detail::kWeights) {
    this->first = turn.index * kTilePoints;
    to_next = (turn.next - turn.index) * kTilePoints;
    this->count = std::min<int64_t>(kTilePoints, s.points - this->first);
    coordinates += s.CoordinatesOf(image);
    if (s.layout != Layout::kProjective) {
      P buffer[kAxes * kTilePoints];
      this->given = coordinates += kAxes * this->first;
      this->Read(s, Widened(coordinates, kAxes * this->count, buffer));
    } else if constexpr (std::is_same_v<Q, P>) {
      this->ProjectGrid(s, coordinates);
    }
    // The commonest calls get loops without branches.
    if constexpr (std::is_same_v<P, float>) {
      if (s.border == Border::kConstant && detail != Detail::kSlopes) {
        Locate<Rule, true>(s, detail);
        if (detail != Detail::kCorners || !has_edge) return;
      }
    }
    Locate<Rule, false>(s, std::max(detail, Detail::kWeights));
  }

  // The stencil of point `i`, or of a vector of points from there on.
  template <typename V>
  TFA_INLINE Stencil<kAxes, kTaps, V> StencilAt(int i) const {
    Stencil<kAxes, kTaps, V> stencil;
#pragma GCC unroll 12
    for (int j = 0; j < kAxes * kTaps; ++j) {
      const int a = j / kTaps, k = j % kTaps;
      stencil.weight[a][k] = LoadAs<V>(weight[a][k] + i);
      if constexpr (kTaps == 4) stencil.slope[a][k] = LoadAs<V>(slope[a][k] + i);
      // The weights of wide integers must add up to 1 in all their digits.
      if (kTaps == 2 && k == 1 && !std::is_same_v<Lane<V>, P>) stencil.Set(a, stencil.weight[a][k]);
    }
    return stencil;
  }

  TFA_INLINE bool AreFourPlain(int64_t i) const {
    return ((LoadRaw<uint64_t>(corner + i) | LoadRaw<uint64_t>(corner + i + 2)) &
            0x8000000080000000) == 0;
  }

  // Fetches what the next tile needs for some points from `i` on: their coordinates, and their
  // pixels in `stream`, where this tile's begin. Spread over the second stage, this hides the wait.
  template <int kPoints, int kPixelBytes>
  TFA_INLINE void PrefetchNext(int64_t i, const void* stream) const {
    constexpr int kBytes = kAxes * sizeof(P);
    for (int line = 0; line < kPoints * kBytes; line += 64)
      Prefetch<true>(this->given, (to_next + i) * kBytes + line);
    Prefetch<true>(stream, (to_next + i) * kPixelBytes);
  }

  TFA_INLINE Taps<kAxes, kTaps> TapsAt(const Sampling& s, int i) const {
    int32_t whole[kAxes];
    for (int a = 0; a < kAxes; ++a) whole[a] = first_tap[a][i];
    return {s, whole};
  }

  template <typename Visit>
  TFA_INLINE void ForEachOnEdge(const Visit& visit) const {
    for (int group = 0, points = this->count; has_edge && group < points; group += kLanes<float>) {
      uint32_t lanes = SignBits(LoadRaw<Vec<int32_t>>(corner + group) == kOnEdge);
      for (; lanes != 0; lanes &= lanes - 1)
        if (const int i = group + __builtin_ctz(lanes); i < points) visit(i);
    }
  }

 private:
  template <typename Rule, bool kConstantBorder>
  __attribute__((noinline)) void Locate(Sampling s, Detail detail) {
    using Whole = Vec<int32_t, kLanes<P>>;
    using Unsigned = Vec<uint32_t, kLanes<P>>;
    if (kConstantBorder) s.border = Border::kConstant;
    const bool with_weights = kTaps > 1 || detail != Detail::kCorners;
    const bool with_slopes = !kConstantBorder && detail == Detail::kSlopes;
    const uint32_t limit = CornerLimit(s);
    uint32_t starts[kAxes];  // How many first taps leave room for the others.
    for (int a = 0; a < kAxes; ++a) starts[a] = std::max<int64_t>(0, s.Side(a) - kTaps + 1);
    Unsigned highest = {};
    for (int i = 0, points = this->count; i < points; i += kLanes<P>) {
      Stencil<kAxes, kTaps, Vec<P>> stencil;
      Unsigned pixel = {};
      Vec<P> fractions = {};
      Unsigned wholes[kAxes];
      Whole lowest = {};
#pragma GCC unroll 3
      for (int a = 0; a < kAxes; ++a) {
        const auto place = Rule::template Locate<kTaps>(s, a, tfa::Load(this->coordinate[a] + i));
        const Whole whole = __builtin_convertvector(place.first, Whole);
        if (with_weights) StoreRaw(whole, first_tap[a] + i);
        stencil.Set(a, place.fraction);
#pragma GCC unroll 4
        for (int k = 0; k < kTaps; ++k) {
          if (with_weights) Store(stencil.weight[a][k], weight[a][k] + i);
          if (kTaps == 4 && with_slopes) Store(stencil.slope[a][k], slope[a][k] + i);
        }
        if (with_slopes) Store(place.scale, scale[a] + i);
        wholes[a] = BitCast<Unsigned>(whole);
        pixel += wholes[a] * static_cast<uint32_t>(s.Stride(a));
        lowest = a == 0 ? whole : Min(whole, lowest);
        fractions += place.fraction;
      }
      Whole plain = BitCast<Whole>(pixel);
      if constexpr (kTaps == 1) {
        // A copy would lose a NaN.
        plain |= __builtin_convertvector(fractions != fractions, Whole) | -(limit == 0);
      } else {
        plain = pixel < limit ? plain : kOnEdge;
#pragma GCC unroll 3
        for (int a = 0; a < kAxes; ++a) plain = wholes[a] < starts[a] ? plain : kOnEdge;
      }
      const Whole corners = lowest == kNowhere ? kOutside : plain;
      StoreRaw(corners, corner + i);
      highest = Max(BitCast<Unsigned>(corners), highest);
    }
    has_edge = LargestLane(highest) == static_cast<uint32_t>(kOnEdge);
  }
};

// One image, and the pixels that stand in for those beyond it.
template <typename T>
struct Source {
  const T *pixels, *fill, *zeros;
};

// The pixels that one point reads, if it is not outside.
template <int kAxes, int kTaps, typename T>
struct Pixels {
  using Numbers = Taps<kAxes, kTaps>;
  const T* from[Numbers::kCount];

  template <typename P>
  TFA_INLINE Pixels(const Sampling& s, const Source<T>& source, const Tile<kAxes, kTaps, P>& tile,
                    int i) {
    if (tile.corner[i] >= 0) {
      const T* corner = source.pixels + tile.corner[i] * s.channels;
      Prefetch(corner, tile.ahead * s.channels * int64_t{sizeof(T)});
      for (int tap = 0; tap < Numbers::kCount; ++tap)
        from[tap] = corner + Numbers::Offset(s, tap) * s.channels;
    } else {
      *this = OnEdge(s, source, tile, i);
    }
  }

  template <typename P>
  __attribute__((noinline)) static Pixels OnEdge(const Sampling& s, const Source<T>& source,
                                                 const Tile<kAxes, kTaps, P>& tile, int i) {
    const Numbers taps = tile.TapsAt(s, i);
    const auto stencil = tile.template StencilAt<P>(i);
    const bool is_filled = s.border == Border::kConstant && source.fill != source.zeros;
    Pixels pixels;
#pragma GCC unroll 16
    for (int tap = 0; tap < Numbers::kCount; ++tap)
      pixels.from[tap] = taps[tap] >= 0 ? source.pixels + taps[tap] : source.zeros;
    for (int tap = 0; is_filled && tap < Numbers::kCount; ++tap)
      if (taps[tap] < 0 && !stencil.IsWeightless(tap)) pixels.from[tap] = source.fill;
    return pixels;
  }

  // Reads the channels from `c` on.
  template <typename V>
  TFA_INLINE auto Reader(int64_t c) const {
    return [this, c](int tap) __attribute__((always_inline)) { return LoadAs<V>(from[tap] + c); };
  }

 private:
  Pixels() = default;
};

}  // namespace
}  // namespace tfa
