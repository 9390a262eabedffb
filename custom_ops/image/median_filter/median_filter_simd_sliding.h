// Medians of large windows, in time that grows with the window's shorter side. One channel of the
// tile is sorted; the window is then a set of ranks, which changes little as it slides.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "custom_ops/image/median_filter/median_filter_simd_tile.h"

namespace tfa {
namespace {

// A set of ranks, with a cursor that stays near the last answer.
class RankSet {
 public:
  explicit RankSet(uint64_t* words) : words_(words) {}

  void Add(uint32_t rank) {
    words_[rank / 64] ^= uint64_t{1} << rank % 64;
    before_cursor_ += rank / 64 < cursor_;
  }

  void Remove(uint32_t rank) {
    words_[rank / 64] ^= uint64_t{1} << rank % 64;
    before_cursor_ -= rank / 64 < cursor_;
  }

  // The member that has `n` lesser ones.
  uint32_t Nth(int n) {
    while (before_cursor_ > n) before_cursor_ -= __builtin_popcountll(words_[--cursor_]);
    while (before_cursor_ + __builtin_popcountll(words_[cursor_]) <= n)
      before_cursor_ += __builtin_popcountll(words_[cursor_++]);
    uint64_t word = words_[cursor_];
    for (int i = before_cursor_; i < n; ++i) word &= word - 1;
    return cursor_ * 64 + __builtin_ctzll(word);
  }

 private:
  uint64_t* words_;
  uint32_t cursor_ = 0;
  int before_cursor_ = 0;
};

struct SlideAxis {
  int64_t outputs, taps, rank_step, output_step;
};

// Snakes along `inner`, and writes the ranks of the two middle values of each window.
__attribute__((noinline)) void Slide(const std::vector<uint32_t>& ranks, const SlideAxis inner,
                                     const SlideAxis outer, uint32_t* lower, uint32_t* upper) {
  std::vector<uint64_t> words(ranks.size() / 64 + 1);
  RankSet set(words.data());
  const uint32_t* corner = ranks.data();
  for (int64_t i = 0; i < outer.taps; ++i) {
    for (int64_t j = 0; j < inner.taps; ++j)
      set.Add(corner[i * outer.rank_step + j * inner.rank_step]);
  }
  const auto move = [&](const SlideAxis& along, const SlideAxis& across, int direction) {
    const uint32_t* leaving = corner + (direction > 0 ? 0 : along.taps - 1) * along.rank_step;
    const uint32_t* entering = leaving + direction * along.taps * along.rank_step;
    for (int64_t i = 0; i < across.taps; ++i) {
      set.Remove(leaving[i * across.rank_step]);
      set.Add(entering[i * across.rank_step]);
    }
    corner += direction * along.rank_step;
    lower += direction * along.output_step, upper += direction * along.output_step;
  };
  const int area = inner.taps * outer.taps;
  for (int64_t i = 0; i < outer.outputs; ++i) {
    if (i > 0) move(outer, inner, 1);
    for (int64_t j = 0; j < inner.outputs; ++j) {
      if (j > 0) move(inner, outer, i % 2 ? -1 : 1);
      *lower = set.Nth((area - 1) / 2);
      *upper = area % 2 ? *lower : set.Nth(area / 2);
    }
  }
}

template <typename Key>
struct Placed {
  Key key;
  uint32_t place;
};

template <typename Key>
void RadixSort(std::vector<Placed<Key>>& items, std::vector<Placed<Key>>& spare) {
  for (size_t byte = 0; byte < sizeof(Key); ++byte) {
    const int sign = byte + 1 == sizeof(Key) ? 128 : 0;
    const auto digit = [=](Key key) { return (key >> 8 * byte & 255) ^ sign; };
    uint32_t starts[257] = {};
    for (const auto& item : items) ++starts[digit(item.key) + 1];
    std::partial_sum(starts, starts + 256, starts);
    for (const auto& item : items) spare[starts[digit(item.key)]++] = item;
    items.swap(spare);
  }
}

template <typename Key>
__attribute__((noinline)) void SelectBySliding(const Tile<Key> tile) {
  const int64_t height = tile.rows + tile.window_rows - 1;
  const int64_t width = tile.columns + tile.window_columns - 1;
  std::vector<Placed<Key>> items(height * width), spare(items.size());
  std::vector<uint32_t> ranks(items.size()), lower(tile.rows * tile.columns), upper(lower.size());
  SlideAxis inner{tile.columns, tile.window_columns, 1, 1};
  SlideAxis outer{tile.rows, tile.window_rows, width, tile.columns};
  if (inner.taps < outer.taps) std::swap(inner, outer);

  for (int64_t channel = 0; channel < tile.channels; ++channel) {
    const auto at = [&](int64_t y, int64_t x) {
      return y * tile.stride + x * tile.channels + channel;
    };
    uint32_t place = 0;
    for (int64_t y = 0; y < height; ++y) {
      for (int64_t x = 0; x < width; ++x, ++place) items[place] = {tile.padded[at(y, x)], place};
    }
    RadixSort(items, spare);
    for (uint32_t rank = 0; rank < items.size(); ++rank) ranks[items[rank].place] = rank;
    Slide(ranks, inner, outer, lower.data(), upper.data());
    for (int64_t y = 0; y < tile.rows; ++y) {
      for (int64_t x = 0; x < tile.columns; ++x) {
        tile.lower[at(y, x)] = items[lower[y * tile.columns + x]].key;
        tile.upper[at(y, x)] = items[upper[y * tile.columns + x]].key;
      }
    }
  }
}

}  // namespace
}  // namespace tfa
