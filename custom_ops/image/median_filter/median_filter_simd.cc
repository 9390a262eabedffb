// Cuts the images into tiles, turns each into keys, selects, and turns the result back.
#include "custom_ops/image/median_filter/median_filter_cpu.h"
#include "custom_ops/image/median_filter/median_filter_math.h"
#include "custom_ops/image/median_filter/median_filter_simd_counting.h"
#include "custom_ops/image/median_filter/median_filter_simd_direct.h"
#include "custom_ops/image/median_filter/median_filter_simd_histogram.h"
#include "custom_ops/image/median_filter/median_filter_simd_network.h"
#include "custom_ops/image/median_filter/median_filter_simd_sliding.h"
#include "custom_ops/runtime/simd/scratch_rows.h"

namespace tfa {
namespace {

// The first row and column of a tile's output. Rows count through the whole batch.
struct Corner {
  int64_t row, column;
};

// A way to select, and the size of tile that suits it.
template <typename Key>
struct Method {
  void (*select)(Tile<Key>);
  int64_t rows, columns;
};

template <typename Key>
Method<Key> ChooseMethod(const Window& window) {
  const int64_t height = window.rows.taps, width = window.columns.taps;
  const int64_t columns = std::max<int64_t>(2 * width, 8192 / sizeof(Key) / window.channels);
  if (height == 3 && width == 3) return {SelectByNetwork<3, Key>, 32, columns};
  if (height == 5 && width == 5) return {SelectByNetwork<5, Key>, 16, columns};
  if (height == 7 && width == 7) return {SelectByNetwork<7, Key>, 32, columns};
  if constexpr (sizeof(Key) == 1) {
    // Counting is faster for a small window, and sliding for a flat one.
    if (window.area() > 160 && window.area() <= kLargestHistogramArea && width <= 16 * height)
      return {SelectByHistogram, std::max<int64_t>(64, 3 * height),
              std::max<int64_t>(128, 3 * width)};
  }
  if (window.area() <= kLargestCountedArea<Key>) return {SelectByCounting<Key>, 16, columns};
  // A larger tile spends less on its margin, but spreads a window's ranks more thinly.
  return {SelectBySliding<Key>, std::max<int64_t>(32, 3 * height),
          std::max<int64_t>(32, 3 * width)};
}

template <typename Key>
void ForEachTile(const Threads& threads, const Window& window, const Method<Key>& method,
                 const std::function<void(const Tile<Key>&, Corner)>& visit) {
  const int64_t height = window.rows.taps, width = window.columns.taps, channels = window.channels;
  const int64_t rows = std::min(method.rows, window.rows.size);
  const int64_t columns = std::min(method.columns, window.columns.size);

  // An odd number of cache lines, so that the rows do not compete for one set of the cache.
  const int64_t row_bytes = ElementCount({columns + width - 1, channels, sizeof(Key)});
  const int64_t stride = (CeilDiv(row_bytes + kTileSlackBytes, 64) | 1) * 64 / sizeof(Key);
  const int64_t padded_rows = rows + height, planes = 2 - window.area() % 2;
  const Shape buffer = {padded_rows + planes * (rows + 1), stride};
  RequireFitsInMemory(buffer, sizeof(Key));

  const int64_t down = CeilDiv(window.rows.size, rows);
  const int64_t across = CeilDiv(window.columns.size, columns);
  // A small network on bytes is so quick that a small photo is not worth a second thread.
  const int64_t discount = sizeof(Key) == 1 && window.area() <= 9 ? 4 : 1;
  const int64_t cost = rows * columns * channels * CeilDiv(window.area(), 25) / discount;
  threads.For(window.batch * down * across, BlockFor(cost), [&](int64_t begin, int64_t end) {
    const AlignedArray<Key> memory(ElementCount(buffer));
    Key* padded = memory;
    Key* lower = padded + padded_rows * stride;
    Key* upper = lower + (planes - 1) * (rows + 1) * stride;
    Tile<Key> tile{0, 0, channels, height, width, stride, padded, lower, upper};
    for (int64_t index = begin; index < end; ++index) {
      const int64_t y = index / across % down * rows, x = index % across * columns;
      const Corner corner{index / across / down * window.rows.size + y, x};
      tile.rows = std::min(rows, window.rows.size - y);
      tile.columns = std::min(columns, window.columns.size - x);
      visit(tile, corner);
    }
  });
}

template <typename T>
__attribute__((noinline)) void ToKeys(const T* __restrict from, int64_t count,
                                      KeyOf<T>* __restrict to) {
  for (int64_t i = 0; i < count; ++i) to[i] = ToKey(from[i]);
}

// The padded input of one tile.
template <typename T>
struct TileInput {
  const Window& window;
  T constant;
  const T* images;
  Corner corner;

  // The row of the images that is the tile's padded row `y`, or null for a constant one.
  const T* Row(int64_t y) const {
    const int64_t top = corner.row % window.rows.size, row = window.rows.Source(top + y);
    return row < 0 ? nullptr : images + (corner.row - top + row) * window.row_length();
  }

  void ReadRow(int64_t y, int64_t columns, KeyOf<T>* keys) const {
    const int64_t channels = window.channels, before = window.columns.before();
    const int64_t end = corner.column + columns + window.columns.taps - 1;
    const int64_t inside_end = std::min(end, before + window.columns.size);
    const T* row = Row(y);
    for (int64_t x = corner.column, pixels; x < end; x += pixels, keys += pixels * channels) {
      const int64_t column = window.columns.Source(x);
      pixels = x >= before && x < inside_end ? inside_end - x : 1;
      if (row == nullptr || column < 0) {
        std::fill_n(keys, pixels * channels, ToKey(constant));
      } else {
        ToKeys(row + column * channels, pixels * channels, keys);
      }
    }
  }
};

// A 3x3 network is no more work than moving its pixels. So it goes along the rows, which keeps
// four of them in the nearest cache, and it fetches the next two and writes while it selects.
template <typename T>
__attribute__((noinline)) void Stream3x3(const TileInput<T>& input, const Tile<KeyOf<T>> tile,
                                         T* medians) {
  constexpr int kStep = kLaneCount<Vec<KeyOf<T>>>;
  const int64_t length = tile.length(), step = tile.channels, pitch = input.window.row_length();
  const auto keys = [&](int64_t y) { return tile.padded + y % 4 * tile.stride; };
  const auto upcoming = [&](int64_t y) {
    const T* row = input.Row(y);
    return (row ? row : input.images) + input.corner.column * step;
  };
  for (int64_t y : {0, 1}) input.ReadRow(y, tile.columns, keys(y));
  for (int64_t y = 0; y < tile.rows; y += 2) {
    for (int64_t next : {y + 2, y + 3}) input.ReadRow(next, tile.columns, keys(next));
    const auto *row0 = keys(y), *row1 = keys(y + 1), *row2 = keys(y + 2), *row3 = keys(y + 3);
    const T *row4 = upcoming(y + 4), *row5 = upcoming(y + 5);
    // A last row without a partner is written twice, and rightly the second time.
    T *first = medians + y * pitch, *second = y + 1 < tile.rows ? first + pitch : first;
    const int64_t ahead = y + 3 < tile.rows ? 2 * pitch : 0;
    const auto select = [=](int64_t x, size_t bytes) __attribute__((always_inline)) {
      __builtin_prefetch(row4 + x);
      __builtin_prefetch(row5 + x);
      // The next outputs go only as far as the second cache, since the keys fill the first.
      __builtin_prefetch(first + ahead + x, 0, 2);
      __builtin_prefetch(second + ahead + x, 0, 2);
      const auto [upper, lower] = TwoMedians(Sort<3>(row0 + x, step), Sort<3>(row1 + x, step),
                                             Sort<3>(row2 + x, step), Sort<3>(row3 + x, step));
      const auto upper_bits = PixelBits<T>(upper), lower_bits = PixelBits<T>(lower);
      memcpy(static_cast<void*>(second + x), &lower_bits, bytes);
      memcpy(static_cast<void*>(first + x), &upper_bits, bytes);
    };
    int64_t x = 0;
    for (; x + kStep <= length; x += kStep) select(x, kVectorBytes);
    if (x < length) select(x, (length - x) * sizeof(T));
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
void MedianFilterCpu<kIsa, T>::Select(const Window& window, T constant, const T* images,
                                      const MedianOutputs<T>& outputs) const {
  using Key = KeyOf<T>;
  if (window.empty()) return;
  const Method<Key> method = ChooseMethod<Key>(window);
  const bool streamed = outputs.medians && window.rows.taps == 3 && window.columns.taps == 3;
  const int64_t size = window.batch * window.rows.size * window.row_length();
  ForEachTile<Key>(threads, window, method, [&](Tile<Key> tile, Corner corner) {
    const TileInput<T> input{window, constant, images, corner};
    int64_t at = corner.row * window.row_length() + corner.column * tile.channels;
    if (streamed) {
      const Range rows{corner.row, corner.row + tile.rows};
      const Range columns{corner.column, corner.column + tile.columns};
      if (SelectDirectly(window, images, rows, columns, outputs.medians)) return;
      return Stream3x3(input, tile, outputs.medians + at);
    }
    for (int64_t y = 0; y < tile.rows + tile.window_rows - 1; ++y)
      input.ReadRow(y, tile.columns, tile.padded + y * tile.stride);
    const int64_t pitch = window.row_length() * sizeof(T);
    const int64_t below = at + (tile.rows + tile.window_rows / 2) * window.row_length();
    tile.next_input = {reinterpret_cast<const char*>(images + std::min(below, size)), pitch};
    tile.output = {reinterpret_cast<const char*>((outputs.medians ? outputs.medians : images) + at),
                   pitch};
    method.select(tile);
    for (int64_t y = 0; y < tile.rows; ++y, at += window.row_length()) {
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
  });
}

template struct MedianFilterCpu<kThisIsa, uint8_t>;
template struct MedianFilterCpu<kThisIsa, int32_t>;
template struct MedianFilterCpu<kThisIsa, int64_t>;
template struct MedianFilterCpu<kThisIsa, Half>;
template struct MedianFilterCpu<kThisIsa, BFloat16>;
template struct MedianFilterCpu<kThisIsa, float>;
template struct MedianFilterCpu<kThisIsa, double>;

}  // namespace tfa
