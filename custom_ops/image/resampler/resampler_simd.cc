#include "custom_ops/image/resampler/resampler_cpu.h"
#include "custom_ops/image/resampler/resampler_simd_blend.h"
#include "custom_ops/image/resampler/resampler_simd_bytes.h"
#include "custom_ops/image/resampler/resampler_simd_copy.h"
#include "custom_ops/image/resampler/resampler_simd_gradient.h"

namespace tfa {

template <Isa kIsa, typename T, typename Q>
void ResamplerCpu<kIsa, T, Q>::Forward(const Sampling& s, const T* images, const Q* coordinates,
                                       Fill<T> fill, T* output) const {
  if (s.output_size() == 0) return;
  std::vector<T> beyond(2 * s.channels);
  for (int64_t c = 0; c < s.channels; ++c) beyond[c] = fill[c];
  ForEachTile(threads, s, coordinates, [&](const Tile<Wide<Q>>& tile) {
    const Source<T> source{images + tile.image * s.image_size(), &beyond[0], &beyond[s.channels]};
    T* to = output + tile.first * s.channels;
    if (s.nearest) {
      CopyTile(s, source.pixels, source.fill, s.channels * sizeof(T), tile, to);
    } else if (!BlendBytes(s, source, tile, to)) {
      BlendTile(s, source, tile, to);
    }
  });
}

// Each band of rows has one writer, which takes the points in order. So the sums do not depend on
// how many bands there are, and their number can follow the number of threads.
template <Isa kIsa, typename T, typename Q>
void ResamplerCpu<kIsa, T, Q>::ForImages(const Sampling& s, const Q* coordinates, const T* upstream,
                                         T* gradient) const {
  using W = Wide<T>;
  constexpr bool kInPlace = std::is_same_v<T, W>;
  if (s.batch * s.image_size() == 0) return;
  const int64_t cost = s.points * (s.channels + 4) + s.image_size();
  // Half precision always needs bands, to keep its float32 sums no larger than the output.
  const bool whole = kInPlace && (threads.count() == 1 || BlockFor(cost) > 1);
  const int64_t wanted = whole ? 1 : CeilDiv(4 * threads.count(), std::max<int64_t>(2, s.batch));
  const int64_t band_rows = CeilDiv(s.height, wanted), bands = CeilDiv(s.height, band_rows);

  // A band skips the tiles that do not reach it.
  const int64_t tiles = TilesPerImage(s);
  std::vector<Rows> reach(bands > 1 ? s.batch * tiles : 0);
  if (bands > 1) {
    ForEachTile(threads, s, coordinates, [&](const Tile<W>& tile) {
      reach[tile.image * tiles + (tile.first - tile.image * s.points) / kTilePoints] =
          Reach(s, tile);
    });
  }

  const int64_t stride = s.width * s.channels;
  threads.For(s.batch * bands, BlockFor(cost / bands), [&](int64_t begin, int64_t end) {
    Tile<W> tile = {};
    std::vector<W> wide(kInPlace ? 0 : band_rows * stride + s.channels);
    for (int64_t task = begin; task < end; ++task) {
      const int64_t image = task / bands, top = task % bands * band_rows;
      const Rows band{top, std::min(top + band_rows, s.height)};
      const int64_t size = (band.end - band.begin) * stride;
      T* to = gradient + image * s.image_size() + top * stride;
      W* sums = kInPlace ? reinterpret_cast<W*>(to) : wide.data() + s.channels;
      memset(sums, 0, size * sizeof(W));
      for (int64_t index = image * tiles; index < (image + 1) * tiles; ++index) {
        if (bands > 1 && (reach[index].end <= band.begin || reach[index].begin >= band.end))
          continue;
        LoadTile(s, coordinates, index, tile);
        ScatterTile(s, tile, band, upstream + tile.first * s.channels, wide.data(), sums);
      }
      if constexpr (!kInPlace) Convert(sums, size, to);
    }
  });
}

template <Isa kIsa, typename T, typename Q>
void ResamplerCpu<kIsa, T, Q>::ForPoints(const Sampling& s, const T* images, const Q* coordinates,
                                         const T* upstream, Q* gradient) const {
  if (s.output_size() == 0) {
    std::fill_n(gradient, s.batch * s.points * 2, Q{});
    return;
  }
  const std::vector<T> zeros(s.channels);
  ForEachTile(threads, s, coordinates, [&](const Tile<Wide<Q>>& tile) {
    const Source<T> source{images + tile.image * s.image_size(), zeros.data(), zeros.data()};
    Wide<Q> slopes[2 * kTilePoints];
    SlopeTile(s, source, tile, upstream + tile.first * s.channels, slopes);
    Convert(slopes, 2 * tile.count, gradient + 2 * tile.first);
  });
}

template struct ResamplerCpu<kThisIsa, Half, Half>;
template struct ResamplerCpu<kThisIsa, Half, float>;
template struct ResamplerCpu<kThisIsa, BFloat16, BFloat16>;
template struct ResamplerCpu<kThisIsa, BFloat16, float>;
template struct ResamplerCpu<kThisIsa, float, float>;
template struct ResamplerCpu<kThisIsa, double, double>;

#define TFA_INSTANTIATE_FORWARD(T)                                                                 \
  template void ResamplerCpu<kThisIsa, T, float>::Forward(const Sampling&, const T*, const float*, \
                                                          Fill<T>, T*) const

TFA_INSTANTIATE_FORWARD(uint8_t);
TFA_INSTANTIATE_FORWARD(int32_t);
TFA_INSTANTIATE_FORWARD(int64_t);

}  // namespace tfa
