// A rectangle of one image, as keys, small enough to stay in the cache.
#pragma once

#include "custom_ops/runtime/core/platform.h"

namespace tfa {

// The selection methods may run this far past the end of a row, and one row past the last.
constexpr int64_t kTileSlackBytes = 256;

// A rectangle of memory as large as a tile, which is needed once the tile has been selected from.
struct Upcoming {
  const char* first;
  int64_t pitch;  // In bytes.

  TFA_INLINE void Fetch(int64_t row, int64_t byte) const {
    __builtin_prefetch(first + row * pitch + byte, 0, 2);
  }
};

template <typename Key>
struct Tile {
  int64_t rows, columns, channels;  // Of the output.
  int64_t window_rows, window_columns;
  int64_t stride;      // From one row to the next, in all three arrays.
  Key* padded;         // The input, with the margin that the window needs.
  Key *lower, *upper;  // The middle values. They are one array if the window is odd.
  Upcoming next_input = {}, output = {};

  int64_t length() const { return columns * channels; }
  int64_t area() const { return window_rows * window_columns; }
};

}  // namespace tfa
