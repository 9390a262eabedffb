// The first stage of every CPU loop: it locates a run of points, a vector of them at a time.
#pragma once

#include "custom_ops/runtime/sampling/stencil.h"
#include "custom_ops/runtime/simd/rows.h"

namespace tfa {
// One copy for each instruction set.
namespace {

constexpr int kTilePoints = 256;

// A point is plain if all its taps lie within the image, and 16 elements may be loaded from each.
// These stand for the corners of the others.
constexpr int32_t kOnEdge = -1, kOutside = -2;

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
  const void* upcoming;  // Where the caller's coordinates of this run begin.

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
    upcoming = coordinate;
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

  __attribute__((noinline)) void Read(const Sampling& s, const P* __restrict given) {
    // Dense points are likely to cover the image row by row.
    ahead = s.points >= s.pixels() / 4 ? kRowsAhead * s.width : 0;
    const int points = count;
    if (s.axes == 3) {
      for (int i = 0; i < points; ++i)
        for (int a = 0; a < 3; ++a) coordinate[a][i] = given[3 * i + a];
      return;
    }
    P* __restrict former = coordinate[s.Slot(0)], * __restrict latter = coordinate[s.Slot(1)];
    for (int i = 0; i < points; ++i) former[i] = given[2 * i], latter[i] = given[2 * i + 1];
    if (s.layout != Layout::kFlow) return;
    ForEachGridRow(s, [&](int begin, int end, int shift, P row) {
      for (int i = begin; i < end; ++i)
        former[i] = row - former[i], latter[i] = static_cast<P>(i + shift) - latter[i];
    });
  }
};

inline int64_t TilesPerImage(const Sampling& s) { return CeilDiv(s.points, kTilePoints); }

// A run of points with their places. It must be zeroed once, since vectors run on past `count`.
template <int kAxes, int kTaps, typename P>
struct Tile : Run<P> {
  alignas(64) ByPoint<int32_t> corner;  // The pixel of a plain point's first tap.
  alignas(64) ByPoint<int32_t> first_tap[kAxes];
  alignas(64) ByPoint<P> weight[kAxes][kTaps];
  alignas(64) ByPoint<P> scale[kAxes], slope[kAxes][kTaps == 4 ? 4 : 1];  // For ForPoints alone.

  // Plain points have corners below this.
  static int32_t CornerLimit(const Sampling& s) {
    using Numbers = Taps<kAxes, kTaps>;
    const int64_t excess = kTaps == 1 ? 0 : CeilDiv(16, s.channels);
    const int64_t limit = s.pixels() - Numbers::Offset(s, Numbers::kCount - 1) - excess;
    return s.pixels() > INT32_MAX ? 0 : std::max<int64_t>(0, limit);
  }

  // Takes the points of an image's tile number `index`.
  template <typename Rule, typename Q>
  void Load(const Sampling& s, const Q* coordinates, int64_t image, int64_t index,
            bool with_slopes = false) {
    this->first = index * kTilePoints;
    this->count = std::min<int64_t>(kTilePoints, s.points - this->first);
    coordinates += s.CoordinatesOf(image);
    if (s.layout != Layout::kProjective) {
      P buffer[kAxes * kTilePoints];
      this->upcoming = coordinates += kAxes * this->first;
      this->Read(s, Widened(coordinates, kAxes * this->count, buffer));
    } else if constexpr (std::is_same_v<Q, P>) {
      this->ProjectGrid(s, coordinates);
    }
    // The commonest calls get loops without branches.
    if constexpr (std::is_same_v<P, float>) {
      if (s.border == Border::kConstant && !with_slopes) return Locate<Rule, true>(s, false);
    }
    Locate<Rule, false>(s, with_slopes);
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

  // Fetches the next tile's coordinates for some points from `i` on. Spread over the second stage,
  // this hides the wait for them.
  TFA_INLINE void PrefetchCoordinates(int64_t i, int points) const {
    constexpr int kBytes = kAxes * sizeof(P);
    for (int line = 0; line < points * kBytes; line += 64)
      Prefetch(this->upcoming, (kTilePoints + i) * kBytes + line);
  }

  TFA_INLINE Taps<kAxes, kTaps> TapsAt(const Sampling& s, int i) const {
    int32_t whole[kAxes];
    for (int a = 0; a < kAxes; ++a) whole[a] = first_tap[a][i];
    return {s, whole};
  }

  template <typename Visit>
  TFA_INLINE void ForEachOnEdge(const Visit& visit) const {
    for (int group = 0, points = this->count; group < points; group += kLanes<float>) {
      uint32_t lanes = SignBits(LoadRaw<Vec<int32_t>>(corner + group) == kOnEdge);
      for (; lanes != 0; lanes &= lanes - 1)
        if (const int i = group + __builtin_ctz(lanes); i < points) visit(i);
    }
  }

 private:
  template <typename Rule, bool kConstantBorder>
  __attribute__((noinline)) void Locate(Sampling s, bool with_slopes) {
    using Whole = Vec<int32_t, kLanes<P>>;
    using Unsigned = Vec<uint32_t, kLanes<P>>;
    if (kConstantBorder) s.border = Border::kConstant, with_slopes = false;
    const uint32_t limit = CornerLimit(s);
    for (int i = 0, points = this->count; i < points; i += kLanes<P>) {
      Stencil<kAxes, kTaps, Vec<P>> stencil;
      Unsigned pixel = {}, strays = {};  // The sign of `strays` is set unless a point is plain.
      Whole lowest = {};
#pragma GCC unroll 3
      for (int a = 0; a < kAxes; ++a) {
        const auto place = Rule::template Locate<kTaps>(s, a, tfa::Load(this->coordinate[a] + i));
        const Whole whole = __builtin_convertvector(place.first, Whole);
        StoreRaw(whole, first_tap[a] + i);
        stencil.Set(a, place.fraction);
#pragma GCC unroll 4
        for (int k = 0; k < kTaps; ++k) {
          Store(stencil.weight[a][k], weight[a][k] + i);
          if (kTaps == 4 && with_slopes) Store(stencil.slope[a][k], slope[a][k] + i);
        }
        if (with_slopes) Store(place.scale, scale[a] + i);
        pixel += BitCast<Unsigned>(whole) * static_cast<uint32_t>(s.Stride(a));
        lowest = Min(whole, lowest);
        if constexpr (kTaps > 1) {
          strays |= BitCast<Unsigned>(whole | (static_cast<int32_t>(s.Side(a) - kTaps) - whole));
        } else {
          // A copy would lose a NaN.
          strays |= __builtin_convertvector(place.fraction != place.fraction, Unsigned);
        }
      }
      const Whole plain = (pixel | (strays & 1u << 31)) < limit ? BitCast<Whole>(pixel) : kOnEdge;
      StoreRaw(lowest == kNowhere ? kOutside : plain, corner + i);
    }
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
