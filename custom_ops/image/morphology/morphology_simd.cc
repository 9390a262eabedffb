// Dilates keys tile by tile: a box one axis at a time, and any other footprint by its runs.
#include "custom_ops/image/morphology/morphology_cpu.h"
#include "custom_ops/image/morphology/morphology_simd_rows.h"

namespace tfa {
namespace {

struct Tile {
  int64_t example, first[3], count[3];
};

// Cuts each volume into equal tiles, of about the wanted sides.
struct Tiling {
  Volumes volumes;
  int64_t sides[3], counts[3];

  Tiling(const Volumes& volumes, const int64_t (&wanted)[3]) : volumes(volumes) {
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t size = volumes.sizes[axis];
      sides[axis] = CeilDiv(size, CeilDiv(size, std::max<int64_t>(wanted[axis], 1)));
      counts[axis] = CeilDiv(size, sides[axis]);
    }
  }

  Tile operator[](int64_t index) const {
    Tile tile;
    for (int axis = 2; axis >= 0; index /= counts[axis--]) {
      tile.first[axis] = index % counts[axis] * sides[axis];
      tile.count[axis] = std::min(sides[axis], volumes.sizes[axis] - tile.first[axis]);
    }
    tile.example = index;
    return tile;
  }

  void For(const Threads& threads, int64_t key_bytes, const Threads::Body& body) const {
    const int64_t bytes = sides[0] * sides[1] * sides[2] * volumes.channels * key_bytes;
    threads.For(volumes.batch * counts[0] * counts[1] * counts[2], kImageBlock / bytes, body);
  }

  // Where the row starts that is so far from the tile's first, or -1 if it lies outside.
  int64_t RowOf(const Tile& tile, int64_t z, int64_t y) const {
    z += tile.first[0], y += tile.first[1];
    if (z < 0 || z >= volumes.sizes[0] || y < 0 || y >= volumes.sizes[1]) return -1;
    return (tile.example * volumes.sizes[0] + z) * volumes.stride(0) + y * volumes.stride(1);
  }
};

// Along the width and the height at once. Tiles are large beside the rows that they share.
template <typename K>
void DilateSlices(const Threads& threads, const Volumes& volumes, Reach down, Reach across,
                  const KeyStreams<K>& streams) {
  const int64_t channels = volumes.channels, pixel_bytes = channels * sizeof(K);
  const int64_t columns = std::max(8192 / pixel_bytes, 8 * across.margin() + 1);
  const int64_t row_bytes = std::min(columns, volumes.sizes[2]) * pixel_bytes;
  const Tiling tiling(volumes, {1, std::max(kImageBlock / row_bytes, 16 * down.margin()), columns});
  tiling.For(threads, sizeof(K), [&](int64_t begin, int64_t end) {
    const SlidingRows<K> sliding(down.side(), tiling.sides[2] * channels);
    const Rows<K> padded(1, (tiling.sides[2] + across.margin()) * channels);
    for (int64_t index = begin; index < end; ++index) {
      const Tile tile = tiling[index];
      const int64_t x = tile.first[2], width = tile.count[2] * channels;
      const auto fetch = [&](int64_t y, K* keys) {
        const int64_t row = tiling.RowOf(tile, 0, y - down.before);
        if (row < 0) return void(std::fill_n(keys, width, K(streams.outside)));
        streams.LoadPadded(volumes, row, x - across.before, x + tile.count[2] + across.after,
                           across.margin() > 0 ? padded[0] : keys);
        Lengthen(padded[0], width + across.margin() * channels, channels, 1, across.side(), keys);
      };
      sliding.Run(tile.count[1], width, fetch, [&](int64_t y, const K* keys) {
        streams.store(keys, width, tiling.RowOf(tile, 0, y) + x * channels);
      });
    }
  });
}

// Along the depth or the height, in place, in strips that span the axis.
template <typename K>
void DilateStored(const Threads& threads, const Volumes& volumes, int axis, Reach reach,
                  const KeyStreams<K>& streams) {
  if (reach.margin() == 0) return;
  const int64_t lines = volumes.sizes[axis], stride = volumes.stride(axis);
  const int64_t strip_bytes = std::clamp<int64_t>((1 << 19) / reach.side(), 512, 4096);
  const Tiling tiling({volumes.size() / lines / stride, {1, lines, stride}, 1},
                      {1, lines, strip_bytes / int64_t{sizeof(K)}});
  tiling.For(threads, sizeof(K), [&](int64_t begin, int64_t end) {
    const SlidingRows<K> sliding(reach.side(), tiling.sides[2]);
    for (int64_t index = begin; index < end; ++index) {
      const Tile tile = tiling[index];
      const int64_t x = tile.first[2], width = tile.count[2];
      const auto fetch = [&](int64_t line, K* keys) {
        const int64_t row = tiling.RowOf(tile, 0, line - reach.before);
        if (row < 0) return void(std::fill_n(keys, width, K(streams.outside)));
        streams.reload(row + x, width, keys);
      };
      sliding.Run(lines, width, fetch, [&](int64_t line, const K* keys) {
        streams.store(keys, width, tiling.RowOf(tile, 0, line) + x);
      });
    }
  });
}

// `greatest` meets the keys at each of the offsets.
template <typename K>
void MeetRuns(const K* keys, const std::vector<int64_t>& offsets, int64_t width, K* greatest) {
  const int64_t *first = offsets.data(), *end = first + offsets.size();
  for (int64_t i = 0; i < width; i += kKeys<K>) {
    auto best = LoadKeys(greatest + i);
    for (const int64_t* offset = first; offset < end; ++offset)
      best = Greater(best, LoadKeys(keys + *offset + i));
    StoreRaw(best, greatest + i);
  }
}

// From the shortest runs to the longest, a tile's keys grow to stand for a whole run each.
template <typename K>
void DilateByRuns(const Threads& threads, const MorphologyStage& stage,
                  const KeyStreams<K>& streams) {
  const Volumes& volumes = stage.volumes;
  const Reach deep = stage.reach[0], down = stage.reach[1], across = stage.reach[2];
  const int64_t channels = volumes.channels, pixel_bytes = channels * sizeof(K);
  const bool is_flat = deep.margin() == 0;
  const Tiling tiling(volumes,
                      {is_flat ? 1 : std::max<int64_t>(8, deep.margin()),
                       std::max<int64_t>(is_flat ? 64 : 32, 2 * down.margin()),
                       std::max((is_flat ? 2048 : 1024) / pixel_bytes, 2 * across.margin())});
  std::vector<FootprintRun> runs = stage.runs;
  std::sort(runs.begin(), runs.end(), [](auto& a, auto& b) { return a.length < b.length; });
  tiling.For(threads, sizeof(K), [&](int64_t begin, int64_t end) {
    const Rows<K> padded((tiling.sides[0] + deep.margin()) * (tiling.sides[1] + down.margin()),
                         (tiling.sides[2] + across.margin()) * channels);
    const Rows<K> greatest(tiling.sides[0] * tiling.sides[1], tiling.sides[2] * channels);
    std::vector<int64_t> offsets;
    for (int64_t index = begin; index < end; ++index) {
      const Tile tile = tiling[index];
      const int64_t x = tile.first[2], width = tile.count[2] * channels;
      const int64_t rows = tile.count[0] * tile.count[1], height = tile.count[1] + down.margin();
      const int64_t padded_rows = (tile.count[0] + deep.margin()) * height;
      for (int64_t i = 0; i < padded_rows; ++i) {
        const int64_t row = tiling.RowOf(tile, i / height - deep.before, i % height - down.before);
        if (row < 0) {
          std::fill_n(padded[i], padded.pitch(), K(streams.outside));
        } else {
          streams.LoadPadded(volumes, row, x - across.before, x + tile.count[2] + across.after,
                             padded[i]);
        }
      }
      std::fill_n(greatest[0], rows * greatest.pitch(), K(streams.outside));
      int64_t length = 1;
      for (auto run = runs.begin(); run != runs.end();) {
        Lengthen(padded[0], padded_rows * padded.pitch(), channels, length, run->length, padded[0]);
        offsets.clear();
        for (length = run->length; run != runs.end() && run->length == length; ++run) {
          const int64_t row = (run->z + deep.before) * height + run->y + down.before;
          offsets.push_back(row * padded.pitch() + (run->x + across.before) * channels);
        }
        for (int64_t i = 0; i < rows; ++i)
          MeetRuns(padded[i + i / tile.count[1] * down.margin()], offsets, width, greatest[i]);
      }
      for (int64_t i = 0; i < rows; ++i) {
        const int64_t row = tiling.RowOf(tile, i / tile.count[1], i % tile.count[1]);
        streams.store(greatest[i], width, row + x * channels);
      }
    }
  });
}

template <typename K>
void Dilate(const Threads& threads, const MorphologyStage& stage, const KeyStreams<K>& streams) {
  if (!stage.is_box) return DilateByRuns(threads, stage, streams);
  // Tiles for a tall box would be too few for the threads, and too large for the cache.
  const Reach down = stage.reach[1], none{0, 0};
  const bool is_tall = down.side() > 64;
  DilateSlices(threads, stage.volumes, is_tall ? none : down, stage.reach[2], streams);
  DilateStored(threads, stage.volumes, 1, is_tall ? down : none, streams);
  DilateStored(threads, stage.volumes, 0, stage.reach[0], streams);
}

// Touches nothing beyond `count`, so the last vector may overlap the one before.
template <typename K, typename Convert>
TFA_INLINE void ConvertRow(const K* from, int64_t count, K* to, const Convert convert) {
  const int64_t last = count - kKeys<K>;
  if (last < 0) {
    Keys<K> few = {};
    memcpy(&few, from, count * sizeof(K));
    few = convert(few);
    memcpy(to, &few, count * sizeof(K));
    return;
  }
  for (int64_t i = 0; i < last; i += kKeys<K>) StoreRaw(convert(LoadKeys(from + i)), to + i);
  StoreRaw(convert(LoadKeys(from + last)), to + last);
}

}  // namespace

template <Isa kIsa, typename K>
void MorphologyCpu<kIsa, K>::Apply(const MorphologyStage& stage, const PixelOrder<K>& order,
                                   const K* images, K* results) const {
  const auto keys_of = [order](const K* pixels) {
    return [=](int64_t place, int64_t count, K* keys) {
      ConvertRow(pixels + place, count, keys, [=](Keys<K> bits) { return order.ToKey(bits); });
    };
  };
  const auto store = [order, results](const K* keys, int64_t count, int64_t place) {
    ConvertRow(keys, count, results + place, [=](Keys<K> key) { return order.ToBits(key); });
  };
  Dilate<K>(threads, stage, {order.outside, keys_of(images), store, keys_of(results)});
}

template <Isa kIsa, typename K>
template <typename Places>
void MorphologyCpu<kIsa, K>::FindSources(const MorphologyStage& stage, const PixelOrder<K>& order,
                                         const K* images, typename Places::Key* sources) const {
  using Key = typename Places::Key;
  const auto load = [&](int64_t place, int64_t count, Key* keys) {
    const PixelOrder<K> own = order;
    const K* pixels = images + place;
    for (int64_t i = 0; i < count; ++i)
      keys[i] = Places::Join(own.ToKey(LoadRaw<K>(pixels + i)), place + i);
  };
  const auto store = [=](const Key* keys, int64_t count, int64_t place) {
    std::copy_n(keys, count, sources + place);
  };
  const auto reload = [=](int64_t place, int64_t count, Key* keys) {
    std::copy_n(sources + place, count, keys);
  };
  Dilate<Key>(threads, stage, {Places::kOutside, load, store, reload});
}

template struct MorphologyCpu<kThisIsa, uint8_t>;
template struct MorphologyCpu<kThisIsa, int16_t>;
template struct MorphologyCpu<kThisIsa, int32_t>;
template struct MorphologyCpu<kThisIsa, int64_t>;

#define TFA_FIND_SOURCES(K, Places)                              \
  template void MorphologyCpu<kThisIsa, K>::FindSources<Places>( \
      const MorphologyStage&, const PixelOrder<K>&, const K*, Places::Key*) const
TFA_FIND_SOURCES(int16_t, PackedPlaces);
TFA_FIND_SOURCES(int32_t, PackedPlaces);
TFA_FIND_SOURCES(int16_t, PairedPlaces);
TFA_FIND_SOURCES(int32_t, PairedPlaces);
TFA_FIND_SOURCES(int64_t, PairedPlaces);

}  // namespace tfa
