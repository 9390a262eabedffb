// The methods of SamplerCpu: they share out the tiles, and choose the second stage.
#pragma once

#include <vector>

#include "custom_ops/runtime/sampling/cpu.h"
#include "custom_ops/runtime/sampling/simd_copy.h"
#include "custom_ops/runtime/sampling/simd_gradient.h"

namespace tfa {
namespace {

inline int64_t CostOfAPoint(const Sampling& s) {
  // Copies are so quick that a small photo is not worth a second thread.
  return s.taps == 1 ? 1 + s.channels / 4 : (s.channels + 4) * s.taps * (s.axes - 1) / 2;
}

// An image's tiles in the order of work, which follows from the shapes alone. A
// volume's grid goes in strips through all its planes, so that the voxels that one plane has read
// are still in the cache for the next.
inline std::vector<Turn> TileOrder(const Sampling& s) {
  std::vector<Turn> order;
  order.reserve(CeilDiv(s.points, kTilePoints));
  const int64_t plane = s.axes == 3 && s.rows > 1 ? s.rows * s.columns : s.points;
  const int64_t strip = plane < s.points ? std::max<int64_t>(2048, 16 * s.columns) : plane;
  for (int64_t top = 0; top < plane; top += strip) {
    for (int64_t start = 0; start < s.points; start += plane) {
      const int64_t end = start + std::min(top + strip, plane);
      for (int64_t i = CeilDiv(start + top, kTilePoints); i * kTilePoints < end; ++i)
        order.push_back({i, i + 1});
    }
  }
  for (size_t i = 1; i < order.size(); ++i) order[i - 1].next = order[i].index;
  return order;
}

// Calls `visit(tile, image, turn)` for each tile of the first `images`, in parallel, with a tile
// to load it into.
template <typename Tile, typename Visit>
void ForEachTile(const Threads& threads, const Sampling& s, int64_t images, const Visit& visit) {
  const std::vector<Turn> order = TileOrder(s);
  const int64_t tiles = order.size(), total = images * tiles;
  const int64_t cost =
      std::min<int64_t>(s.points, kTilePoints) * CostOfAPoint(s) * s.batch / images;
  // Neighbouring tiles read the same pixels, so a thread takes many of them in a row.
  const int64_t block = std::max(BlockFor(cost), CeilDiv(total, 8 * threads.count()));
  threads.For(total, block, [&](int64_t begin, int64_t end) {
    Tile tile = {};
    for (int64_t image = begin / tiles, i = begin; i < end; ++image) {
      for (; i < std::min(end, (image + 1) * tiles); ++i)
        visit(tile, image, order[i - image * tiles]);
    }
  });
}

template <int kChannels, int kAxes, int kTaps, typename T>
void BlendSmallPixels(const Sampling& s, const Source<T>& source,
                      const Tile<kAxes, kTaps, float>& tile, T* output) {
  if constexpr (std::is_same_v<T, uint8_t> || (std::is_same_v<T, float> && kChannels == 1)) {
    if (FitsInLanes<kAxes, kTaps>(s)) return BlendInLanes<kChannels>(s, source, tile, output);
    BlendManyChannels<float>(s, source, tile, output);
  } else {
    BlendFewChannels<kChannels>(s, source, tile, output);
  }
}

template <int kAxes, int kTaps, typename T, typename P>
void BlendTile(const Sampling& s, const Source<T>& source, const Tile<kAxes, kTaps, P>& tile,
               T* output) {
  if constexpr (kTaps == 1) {
    CopyTile(s, source, tile, output);
  } else if constexpr (std::is_same_v<Wide<T>, float>) {
    if (s.channels == 1) return BlendSmallPixels<1>(s, source, tile, output);
    if (s.channels == 2) return BlendSmallPixels<2>(s, source, tile, output);
    if (s.channels == 3) return BlendSmallPixels<3>(s, source, tile, output);
    if (s.channels == 4) return BlendSmallPixels<4>(s, source, tile, output);
    if (s.channels < kLanes<T>) return BlendManyChannels<Four>(s, source, tile, output);
    BlendManyChannels<Vec<float>>(s, source, tile, output);
  } else {
    if constexpr (std::is_same_v<T, double>) {
      if (s.channels >= kLanes<T>) return BlendManyChannels<Vec<T>>(s, source, tile, output);
    }
    BlendManyChannels<double>(s, source, tile, output);
  }
}

// Each band of slices has one writer, which takes the points in order. So the sums do not depend on
// how many bands there are, and their number can follow the number of threads.
template <typename Rule, int kAxes, int kTaps, typename T, typename Q>
void ScatterInBands(const Threads& threads, const Sampling& s, const Q* coordinates,
                    const T* upstream, T* gradient) {
  using W = Wide<T>;
  using Points = Tile<kAxes, kTaps, W>;
  constexpr bool kInPlace = std::is_same_v<T, W>;
  const int64_t slices = s.Side(kAxes - 1), stride = s.Stride(kAxes - 1) * s.channels;
  const int64_t cost = s.points * CostOfAPoint(s) + s.image_size();
  const std::vector<Turn> order = TileOrder(s);
  const int64_t tiles = order.size();
  // Half precision always needs bands, to keep its float32 sums no larger than the output.
  int64_t wanted = CeilDiv(2 * threads.count(), s.batch);
  if (kInPlace && threads.count() % s.batch == 0) wanted = threads.count() / s.batch;
  if (kInPlace && (s.batch % threads.count() == 0 || BlockFor(cost) > 1)) wanted = 1;
  const int64_t thickness = CeilDiv(slices, wanted);
  const int64_t bands = CeilDiv(slices, thickness);

  // A band skips the tiles that do not reach it.
  std::vector<Range> reach(bands > 1 ? s.sets() * tiles : 0);
  if (bands > 1) {
    ForEachTile<Points>(threads, s, s.sets(), [&](Points& tile, int64_t set, Turn turn) {
      tile.template Load<Rule>(s, coordinates, set, turn);
      reach[set * tiles + turn.index] = Reach(s, tile);
    });
  }

  auto scatter = ScatterTile<0, kAxes, kTaps, T, W>;
  if constexpr (std::is_same_v<T, float> && kTaps > 1) {
    if (s.channels == 1) scatter = ScatterTile<1>;
    if constexpr (kAxes == 2) {
      if (s.channels == 3) scatter = ScatterTile<3>;
    }
  }
  threads.For(s.batch * bands, BlockFor(cost / bands), [&](int64_t begin, int64_t end) {
    Points tile = {};
    std::vector<W> wide(kInPlace ? 0 : thickness * stride);
    for (int64_t task = begin; task < end; ++task) {
      const int64_t image = task / bands, top = task % bands * thickness;
      const Range band{top, std::min(top + thickness, slices)};
      T* to = gradient + image * s.image_size() + top * stride;
      W* sums = kInPlace ? reinterpret_cast<W*>(to) : wide.data();
      // Zeroed just before their first use, the sums are then in the cache.
      int64_t zeroed = top;
      const auto zero_until = [&](int64_t slice) {
        for (; zeroed < std::min(slice, band.end); ++zeroed)
          memset(sums + (zeroed - top) * stride, 0, stride * sizeof(W));
      };
      for (const Turn turn : order) {
        const Range reached = bands > 1 ? reach[(s.shared ? 0 : image * tiles) + turn.index] : band;
        if (reached.end <= band.begin || reached.begin >= band.end) continue;
        tile.template Load<Rule>(s, coordinates, image, turn);
        if (zeroed < band.end) zero_until(bands > 1 ? reached.end : Reach(s, tile).end);
        scatter(s, tile, band, upstream + (image * s.points + tile.first) * s.channels, sums);
      }
      zero_until(band.end);
      if constexpr (!kInPlace) Convert(sums, (band.end - top) * stride, to);
    }
  });
}

template <int kAxes, int kTaps, typename T, typename W>
void AddSlopesOfTile(const Sampling& s, const Source<T>& source, const Tile<kAxes, kTaps, W>& tile,
                     const T* upstream, Slopes<kAxes, W>& slopes) {
  if constexpr (std::is_same_v<T, float>) {
    if (s.channels == 1 && FitsInLanes<kAxes, kTaps>(s))
      return AddSlopesInLanes(s, source, tile, upstream, slopes);
    if constexpr (kAxes == 2) {
      if (s.channels == 3) return AddSlopesOfRgb(s, source, tile, upstream, slopes);
    }
  }
  WithVector<T>(s.channels,
                [&](auto v) { AddSlopes<decltype(v)>(s, source, tile, upstream, slopes); });
}

}  // namespace

template <Isa kIsa, typename Rule, typename T, typename Q>
void SamplerCpu<kIsa, Rule, T, Q>::Forward(const Sampling& s, const T* images, const Q* coordinates,
                                           Fill<T> fill, T* output) const {
  if (s.output_size() == 0) return;
  std::vector<T> beyond(2 * s.channels);
  for (int64_t c = 0; c < s.channels; ++c) beyond[c] = fill[c];
  const T *zeros = &beyond[s.channels], *colour = fill.count > 0 ? beyond.data() : zeros;
  WithStencil<Rule, T>(s, [&](auto axes, auto taps) {
    using Points = Tile<axes, taps, Wide<Q>>;
    ForEachTile<Points>(threads, s, s.batch, [&](Points& tile, int64_t image, Turn turn) {
      tile.template Load<Rule>(s, coordinates, image, turn,
                               s.taps == 1 ? Detail::kCorners : Detail::kWeights);
      BlendTile(s, Source<T>{images + image * s.image_size(), colour, zeros}, tile,
                output + (image * s.points + tile.first) * s.channels);
    });
  });
}

template <Isa kIsa, typename Rule, typename T, typename Q>
void SamplerCpu<kIsa, Rule, T, Q>::ForImages(const Sampling& s, const Q* coordinates,
                                             const T* upstream, T* gradient) const {
  if (s.batch * s.image_size() == 0) return;
  WithStencil<Rule, T>(s, [&](auto axes, auto taps) {
    ScatterInBands<Rule, axes, taps>(threads, s, coordinates, upstream, gradient);
  });
}

template <Isa kIsa, typename Rule, typename T, typename Q>
void SamplerCpu<kIsa, Rule, T, Q>::ForPoints(const Sampling& s, const T* images,
                                             const Q* coordinates, const T* upstream,
                                             Q* gradient) const {
  if (s.output_size() == 0 || s.taps == 1)
    return void(std::fill_n(gradient, s.sets() * s.points * s.axes, Q{}));
  const std::vector<T> zeros(s.channels);
  WithStencil<Rule, T>(s, [&](auto axes, auto taps) {
    constexpr int kAxes = axes, kTaps = taps;
    using Points = Tile<kAxes, kTaps, Wide<Q>>;
    if constexpr (kTaps > 1) {
      ForEachTile<Points>(threads, s, s.sets(), [&](Points& tile, int64_t set, Turn turn) {
        tile.template Load<Rule>(s, coordinates, set, turn, Detail::kSlopes);
        Slopes<kAxes, Wide<Q>> slopes = {};
        for (int64_t image = set; image < set + s.images_per_set(); ++image) {
          const Source<T> source{images + image * s.image_size(), zeros.data(), zeros.data()};
          AddSlopesOfTile(s, source, tile, upstream + (image * s.points + tile.first) * s.channels,
                          slopes);
        }
        StoreSlopes(s, tile, slopes, gradient + (set * s.points + tile.first) * kAxes);
      });
    }
  });
}

}  // namespace tfa
