// The second stage takes one point at a time, and a vector of its channels.
#include "custom_ops/image/grid_sample/grid_sample_cpu.h"
#include "custom_ops/image/grid_sample/grid_sample_simd_lanes.h"
#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/simd/rows.h"

namespace tfa {
namespace {

// A fill of NaN must not reach a point that lies exactly on a pixel.
template <typename V, typename T>
TFA_INLINE auto ReaderOf(const Source<T>& source, int64_t channel) {
  return [=](int64_t at, bool is_weightless) {
    const T* beyond = is_weightless ? source.zeros : source.fill;
    return LoadAs<V>((at < 0 ? beyond : source.pixels + at) + channel);
  };
}

template <typename V, typename T>
TFA_INLINE auto PlainReaderOf(const T* pixels) {
  return [=](int64_t at, bool) { return LoadAs<V>(pixels + at); };
}

template <int kAxes, int kTaps, typename T, typename P>
__attribute__((flatten, noinline)) void BlendPoint(const GridSampling& s, const Source<T>& source,
                                                   const Tile<P>& tile, int i, T* to) {
  if (tile.IsOutside(i)) return void(std::copy_n(source.fill, s.channels, to));
  const auto stencil = tile.template At<kAxes, kTaps, false>(s, i);
  ForColumns<T>(s.channels, [&](int64_t c, auto v) {
    StoreAs(stencil.Sum(ReaderOf<decltype(v)>(source, c)), to + c);
  });
}

// Blends all of V even if there are fewer channels: the next point overwrites the excess.
template <int kAxes, int kTaps, typename V, typename T, typename P>
__attribute__((flatten, noinline)) void BlendFewChannels(const GridSampling s,
                                                         const Source<T> source,
                                                         const Tile<P>& tile, T* output) {
  P blended[kTilePoints * kLaneCount<V>];
  for (int i = 0; i < tile.count; ++i) {
    P* to = blended + i * s.channels;
    if (__builtin_expect(tile.IsPlain(i), true)) {
      const auto stencil = tile.template At<kAxes, kTaps, true>(s, i);
      StoreRaw(stencil.Sum(PlainReaderOf<V>(source.pixels)), to);
    } else {
      T pixel[kLaneCount<V>] = {};
      BlendPoint<kAxes, kTaps>(s, source, tile, i, pixel);
      StoreRaw(LoadAs<V>(pixel), to);
    }
  }
  Map([](auto v) { return v; }, 0, tile.count * s.channels, output, blended);
}

template <int kAxes, int kTaps, typename P>
__attribute__((flatten, noinline)) void BlendOneChannel(const GridSampling s,
                                                        const Source<P> source, const Tile<P>& tile,
                                                        P* output) {
  for (int first = 0; first < tile.count; first += kLanes<P>) {
    if (const PointLanes<kAxes, kTaps, P> lanes{s, tile, first}; lanes.AreWhole()) {
      Store(lanes.Blend(source.pixels).value, output + first);
      continue;
    }
    for (int i = first; i < std::min(first + kLanes<P>, tile.count); ++i) {
      const auto stencil = tile.template At<kAxes, kTaps, false>(s, i);
      output[i] = tile.IsOutside(i) ? *source.fill : stencil.Sum(ReaderOf<P>(source, 0));
    }
  }
}

template <int kAxes, int kTaps, typename T, typename P>
void BlendTile(const GridSampling& s, const Source<T>& source, const Tile<P>& tile, T* output) {
  if constexpr (std::is_same_v<T, float>) {
    if (FillsLanesWithPoints(s)) return BlendOneChannel<kAxes, kTaps>(s, source, tile, output);
  }
  if constexpr (std::is_same_v<P, float>) {
    if (std::is_integral_v<T> && s.channels == 1)
      return BlendFewChannels<kAxes, kTaps, P>(s, source, tile, output);
    if (s.channels <= 4) return BlendFewChannels<kAxes, kTaps, Vec<P, 4>>(s, source, tile, output);
  }
  for (int i = 0; i < tile.count; ++i)
    BlendPoint<kAxes, kTaps>(s, source, tile, i, output + i * s.channels);
}

template <int kAxes, int kTaps, typename T>
__attribute__((flatten, noinline)) void SlopeTile(const GridSampling s, const Source<T> source,
                                                  const Tile<T>& tile, const T* upstream, T* to) {
  for (int i = 0; i < tile.count; ++i, upstream += s.channels, to += kAxes) {
    if constexpr (std::is_same_v<T, float>) {
      const PointLanes<kAxes, kTaps, T> lanes{s, tile, i};
      if (i % kLanes<T> == 0 && FillsLanesWithPoints(s) && lanes.AreWhole()) {
        const auto sums = lanes.Blend(source.pixels);
        T slopes[kAxes][kLanes<T>];
        for (int a = 0; a < kAxes; ++a) Store(Load(upstream) * sums.slopes[a], slopes[a]);
        for (int k = 0; k < kLanes<T>; ++k)
          for (int a = 0; a < kAxes; ++a) to[k * kAxes + a] = slopes[a][k];
        constexpr int kOthers = kLanes<T> - 1;
        i += kOthers, upstream += kOthers, to += kOthers * kAxes;
        continue;
      }
    }
    T sums[kAxes] = {};
    if (s.channels < 4 && tile.IsPlain(i)) {
      const auto stencil = tile.template At<kAxes, kTaps, true>(s, i);
      for (int c = 0; c < 3 && c < s.channels; ++c)
        stencil.AddSlopes(upstream[c], PlainReaderOf<T>(source.pixels + c), sums);
    } else if (!tile.IsOutside(i)) {
      const auto stencil = tile.template At<kAxes, kTaps, false>(s, i);
      Vec<T> lanes[kAxes] = {};
      int64_t c = 0;
      for (; c + kLanes<T> <= s.channels; c += kLanes<T>)
        stencil.AddSlopes(Load(upstream + c), ReaderOf<Vec<T>>(source, c), lanes);
      if (c > 0) std::transform(lanes, lanes + kAxes, sums, SumLanes<Vec<T>>);
      for (; c < s.channels; ++c) stencil.AddSlopes(upstream[c], ReaderOf<T>(source, c), sums);
    }
    std::copy_n(sums, kAxes, to);
  }
}

// Calls `visit(offset, weight)` for each tap that exists.
template <int kAxis, int kAxes, int kTaps, typename T, typename Visit>
TFA_INLINE void ForEachTap(const Stencil<kAxes, kTaps, T>& stencil, int64_t at, T weight,
                           const Visit& visit) {
  if constexpr (kAxis < 0) {
    if (at >= 0) visit(at, weight);
  } else {
    for (int k = 0; k < kTaps; ++k) {
      ForEachTap<kAxis - 1>(stencil, at + stencil.offset[kAxis][k],
                            weight * stencil.weight[kAxis][k], visit);
    }
  }
}

template <int kAxes, int kTaps, typename T>
__attribute__((flatten, noinline)) void ScatterTile(const GridSampling s, const Tile<T>& tile,
                                                    const T* upstream, T* sums) {
  for (int i = 0; i < tile.count; ++i, upstream += s.channels) {
    if (tile.IsOutside(i)) continue;
    const auto stencil = tile.template At<kAxes, kTaps, false>(s, i);
    ForColumns<T>(s.channels, [&](int64_t c, auto v) {
      using V = decltype(v);
      const V given = LoadAs<V>(upstream + c);
      ForEachTap<kAxes - 1>(stencil, 0, T{1}, [&](int64_t at, T weight) {
        StoreAs(LoadAs<V>(sums + at + c) + weight * given, sums + at + c);
      });
    });
  }
}

// Slices are rows of an image, or planes of a volume.
template <typename P>
Range SlicesReached(const GridSampling& s, const Tile<P>& tile) {
  uint32_t first = INT32_MAX;  // Unsigned, so that a missing tap comes last.
  int32_t last = -1;
  for (int k = 0; k < s.taps; ++k) {
    const int32_t* pixels = tile.axes[s.axes - 1].pixel[k];
    for (int i = 0; i < tile.count; ++i)
      first = std::min<uint32_t>(first, pixels[i]), last = std::max(last, pixels[i]);
  }
  return {first, last + 1};
}

template <typename P>
void DropTapsBeyond(const GridSampling& s, Range band, Tile<P>& tile) {
  const int32_t begin = band.begin, end = band.end;
  for (int k = 0; k < s.taps; ++k) {
    for (int32_t& pixel : tile.axes[s.axes - 1].pixel[k])
      pixel = pixel >= begin && pixel < end ? pixel : -1;
  }
}

}  // namespace

template <Isa kIsa, typename T, typename P>
void GridSampleCpu<kIsa, T, P>::Forward(const GridSampling& s, const T* images,
                                        const P* coordinates, Fill<T> fill, T* output) const {
  if (s.output_size() == 0) return;
  std::vector<T> beyond(2 * s.channels);
  for (int64_t c = 0; c < s.channels; ++c) beyond[c] = fill[c];
  ForEachTile(threads, s, coordinates, false, [&](const Tile<P>& tile) {
    const Source<T> source{images + tile.image * s.volume_size(), &beyond[0], &beyond[s.channels]};
    WithStencil<T>(s, [&](auto axes, auto taps) {
      BlendTile<axes, taps>(s, source, tile, output + tile.first * s.channels);
    });
  });
}

// Each band of slices has one writer, which takes the points in order. So the sums do not depend
// on how many bands there are, and their number can follow the number of threads.
template <Isa kIsa, typename T, typename P>
void GridSampleCpu<kIsa, T, P>::ForImages(const GridSampling& s, const P* coordinates,
                                          const T* upstream, T* gradient) const {
  if (s.batch * s.volume_size() == 0) return;
  const int64_t slices = s.Side(s.axes - 1), stride = s.Stride(s.axes - 1);
  const int64_t cost = s.points * CostOfAPoint(s) + s.volume_size(), tiles = TilesPerImage(s);
  const bool whole = s.batch % threads.count() == 0 || BlockFor(cost) > 1;
  const int64_t thickness = CeilDiv(slices, whole ? 1 : CeilDiv(2 * threads.count(), s.batch));
  const int64_t bands = CeilDiv(slices, thickness);

  // A band skips the tiles that do not reach it.
  std::vector<Range> reach(bands > 1 ? s.batch * tiles : 0);
  if (bands > 1) {
    ForEachTile(threads, s, coordinates, false, [&](const Tile<P>& tile) {
      const int64_t within = (tile.first - tile.image * s.points) / kTilePoints;
      reach[tile.image * tiles + within] = SlicesReached(s, tile);
    });
  }
  threads.For(s.batch * bands, BlockFor(cost / bands), [&](int64_t begin, int64_t end) {
    Tile<P> tile = {};
    for (int64_t task = begin; task < end; ++task) {
      const int64_t image = task / bands, top = task % bands * thickness;
      const Range band{top, std::min(top + thickness, slices)};
      T* sums = gradient + image * s.volume_size();
      std::fill(sums + band.begin * stride, sums + band.end * stride, T{});
      for (int64_t index = image * tiles; index < (image + 1) * tiles; ++index) {
        if (bands > 1 && (reach[index].end <= band.begin || reach[index].begin >= band.end))
          continue;
        LoadTile(s, coordinates, index, false, tile);
        if (bands > 1) DropTapsBeyond(s, band, tile);
        WithStencil<T>(s, [&](auto axes, auto taps) {
          ScatterTile<axes, taps>(s, tile, upstream + tile.first * s.channels, sums);
        });
      }
    }
  });
}

template <Isa kIsa, typename T, typename P>
void GridSampleCpu<kIsa, T, P>::ForPoints(const GridSampling& s, const T* images,
                                          const P* coordinates, const T* upstream,
                                          P* gradient) const {
  if (s.output_size() == 0 || s.taps == 1)
    return void(std::fill_n(gradient, s.batch * s.points * s.axes, P{}));
  const std::vector<T> zeros(s.channels);
  ForEachTile(threads, s, coordinates, true, [&](const Tile<P>& tile) {
    const Source<T> source{images + tile.image * s.volume_size(), zeros.data(), zeros.data()};
    WithStencil<T>(s, [&](auto axes, auto taps) {
      if constexpr (taps > 1) {
        SlopeTile<axes, taps>(s, source, tile, upstream + tile.first * s.channels,
                              gradient + tile.first * axes);
      }
    });
  });
}

template struct GridSampleCpu<kThisIsa, float, float>;
template struct GridSampleCpu<kThisIsa, double, double>;
template void GridSampleCpu<kThisIsa, uint8_t, float>::Forward(const GridSampling&, const uint8_t*,
                                                               const float*, Fill<uint8_t>,
                                                               uint8_t*) const;

}  // namespace tfa
