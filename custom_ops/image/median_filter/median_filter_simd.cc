// Cuts the images into tiles, turns each into keys, selects, and turns the result back.
#include <memory>

#include "custom_ops/image/median_filter/by_counting.h"
#include "custom_ops/image/median_filter/by_network.h"
#include "custom_ops/image/median_filter/by_sliding.h"
#include "custom_ops/image/median_filter/keys.h"
#include "custom_ops/image/median_filter/median_filter.h"

namespace tfa {
namespace {

// The first row and column of a tile's output. Rows count through the whole batch.
struct Corner {
  int64_t row, column;
};

template <typename Key>
using TileStep = std::function<void(const Tile<Key>&, Corner)>;

template <typename Key>
void ForEachTile(const Threads& threads, const Window& window, const TileStep<Key>& read,
                 const TileStep<Key>& write) {
  if (window.empty()) return;
  const int64_t height = window.rows.taps, width = window.columns.taps, channels = window.channels;
  void (*select)(Tile<Key>) = SelectByCounting<Key>;
  int64_t rows = 16, columns = std::max<int64_t>(2 * width, 8192 / sizeof(Key) / channels);
  if (height == width && (width == 3 || width == 5)) {
    select = width == 3 ? SelectByNetwork<3, Key> : SelectByNetwork<5, Key>;
  } else if (window.area() > kLargestCountedArea<Key>) {
    // A larger tile spends less on its margin, but spreads a window's ranks more thinly.
    select = SelectBySliding<Key>;
    rows = std::max<int64_t>(32, 3 * height), columns = std::max<int64_t>(32, 3 * width);
  }
  rows = std::min(rows, window.rows.size), columns = std::min(columns, window.columns.size);

  // An odd number of cache lines, so that the rows do not compete for one set of the cache.
  const int64_t row_bytes = ElementCount({columns + width - 1, channels, sizeof(Key)});
  const int64_t stride = (CeilDiv(row_bytes + kTileSlackBytes, 64) | 1) * 64 / sizeof(Key);
  const int64_t padded_rows = rows + height, planes = 2 - window.area() % 2;
  const Shape buffer = {padded_rows + planes * (rows + 1), stride};
  RequireFitsInMemory(buffer, sizeof(Key));

  const int64_t down = CeilDiv(window.rows.size, rows);
  const int64_t across = CeilDiv(window.columns.size, columns);
  const int64_t cost = rows * columns * channels * CeilDiv(window.area(), 25);
  threads.For(window.batch * down * across, BlockFor(cost), [&](int64_t begin, int64_t end) {
    const std::unique_ptr<Key[]> memory(new Key[ElementCount(buffer) + 64]);
    Key* padded = memory.get() + -reinterpret_cast<uintptr_t>(memory.get()) % 64 / sizeof(Key);
    Key* lower = padded + padded_rows * stride;
    Key* upper = lower + (planes - 1) * (rows + 1) * stride;
    Tile<Key> tile{0, 0, channels, height, width, stride, padded, lower, upper};
    for (int64_t index = begin; index < end; ++index) {
      const int64_t y = index / across % down * rows, x = index % across * columns;
      const Corner corner{index / across / down * window.rows.size + y, x};
      tile.rows = std::min(rows, window.rows.size - y);
      tile.columns = std::min(columns, window.columns.size - x);
      read(tile, corner);
      select(tile);
      write(tile, corner);
    }
  });
}

template <typename T>
__attribute__((noinline)) void ToKeys(const T* __restrict from, int64_t count,
                                      KeyOf<T>* __restrict to) {
  for (int64_t i = 0; i < count; ++i) to[i] = ToKey(from[i]);
}

template <typename T>
void ReadTile(const Window& window, T constant, const T* images, const Tile<KeyOf<T>>& tile,
              Corner corner) {
  const int64_t top = corner.row % window.rows.size, channels = tile.channels;
  const int64_t end = corner.column + tile.columns + tile.window_columns - 1;
  const int64_t inside_end = std::min(end, window.columns.before() + window.columns.size);
  for (int64_t y = 0; y < tile.rows + tile.window_rows - 1; ++y) {
    const int64_t row = window.rows.Source(top + y);
    for (int64_t x = corner.column, pixels; x < end; x += pixels) {
      const int64_t column = window.columns.Source(x);
      pixels = x >= window.columns.before() && x < inside_end ? inside_end - x : 1;
      auto* to = tile.padded + y * tile.stride + (x - corner.column) * channels;
      if (row < 0 || column < 0) {
        std::fill_n(to, pixels * channels, ToKey(constant));
      } else {
        const T* from = images + (corner.row - top + row) * window.row_length();
        ToKeys(from + column * channels, pixels * channels, to);
      }
    }
  }
}

template <typename T>
void WriteMedians(const Tile<KeyOf<T>> tile, int64_t y, T* __restrict to) {
  const auto *lower = tile.lower + y * tile.stride, *upper = tile.upper + y * tile.stride;
  if (lower == upper) {
    for (int64_t i = 0; i < tile.length(); ++i) to[i] = FromKey<T>(lower[i]);
  } else {
    for (int64_t i = 0; i < tile.length(); ++i)
      to[i] = Midpoint(FromKey<T>(lower[i]), FromKey<T>(upper[i]));
  }
}

template <typename Key>
__attribute__((noinline)) void WriteTaps(const Tile<Key> tile, int64_t y, const Key* middles,
                                         int32_t* __restrict to) {
  const Key* wanted = middles + y * tile.stride;
  std::fill_n(to, tile.length(), 0);
  for (int32_t tap = tile.area(); tap-- > 0;) {
    const Key* keys = tile.padded + (y + tap / tile.window_columns) * tile.stride +
                      tap % tile.window_columns * tile.channels;
    for (int64_t i = 0; i < tile.length(); ++i) to[i] = keys[i] == wanted[i] ? tap : to[i];
  }
}

}  // namespace

template <Isa kIsa, typename T>
void MedianLoops<kIsa, T>::Run(const Threads& threads, const Window& window, T constant,
                               const T* images, const MedianOutputs<T>& outputs) {
  using Key = KeyOf<T>;
  const auto read = [&](const Tile<Key>& tile, Corner corner) {
    ReadTile(window, constant, images, tile, corner);
  };
  const auto write = [&](const Tile<Key>& tile, Corner corner) {
    for (int64_t y = 0; y < tile.rows; ++y) {
      const int64_t at = (corner.row + y) * window.row_length() + corner.column * tile.channels;
      if (outputs.medians) {
        WriteMedians(tile, y, outputs.medians + at);
      } else {
        WriteTaps(tile, y, tile.lower, outputs.lower_taps + at);
        if (tile.upper == tile.lower) {
          std::copy_n(outputs.lower_taps + at, tile.length(), outputs.upper_taps + at);
        } else {
          WriteTaps(tile, y, tile.upper, outputs.upper_taps + at);
        }
      }
    }
  };
  ForEachTile<Key>(threads, window, read, write);
}

template struct MedianLoops<kThisIsa, uint8_t>;
template struct MedianLoops<kThisIsa, int32_t>;
template struct MedianLoops<kThisIsa, int64_t>;
template struct MedianLoops<kThisIsa, Half>;
template struct MedianLoops<kThisIsa, BFloat16>;
template struct MedianLoops<kThisIsa, float>;
template struct MedianLoops<kThisIsa, double>;

}  // namespace tfa
