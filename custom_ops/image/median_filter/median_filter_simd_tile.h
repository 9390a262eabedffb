// A rectangle of one image, as keys, small enough to stay in the cache.
#pragma once

#include <memory>

#include "custom_ops/runtime/core/platform.h"

namespace tfa {

// The selection methods may run this far past the end of a row, and one row past the last.
constexpr int64_t kTileSlackBytes = 256;

// Uninitialised, and starting on a cache line. An aligned `new` would need a newer libstdc++.
template <typename T>
class AlignedArray {
 public:
  explicit AlignedArray(int64_t count) : bytes_(new char[count * sizeof(T) + 63]) {}

  T* data() const {
    return reinterpret_cast<T*>(bytes_.get() + -reinterpret_cast<uintptr_t>(bytes_.get()) % 64);
  }

 private:
  std::unique_ptr<char[]> bytes_;
};

template <typename Key>
struct Tile {
  int64_t rows, columns, channels;  // Of the output.
  int64_t window_rows, window_columns;
  int64_t stride;      // From one row to the next, in all three arrays.
  Key* padded;         // The input, with the margin that the window needs.
  Key *lower, *upper;  // The middle values. They are one array if the window is odd.

  int64_t length() const { return columns * channels; }
  int64_t area() const { return window_rows * window_columns; }
};

}  // namespace tfa
