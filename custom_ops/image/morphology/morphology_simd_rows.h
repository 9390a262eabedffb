// Maxima of rows of keys. The loops run on to the end of a vector, for which Rows leaves room.
#pragma once

#include <functional>
#include <vector>

#include "custom_ops/image/morphology/morphology_geometry.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

template <typename K, bool = std::is_integral_v<K>>
struct KeyVector {
  using type = Vec<K>;
};

template <typename K>
struct KeyVector<K, false> {
  using type = K;
};

template <typename K>
using Keys = typename KeyVector<K>::type;

template <typename K>
constexpr int64_t kKeys = sizeof(Keys<K>) / sizeof(K);

template <typename V>
TFA_INLINE V Greater(V a, V b) {
  return a > b ? a : b;
}

template <typename K>
TFA_INLINE Keys<K> LoadKeys(const K* from) {
  return LoadRaw<Keys<K>>(from);
}

// Scratch rows of at least `width` keys, each of which starts a vector.
template <typename K>
class Rows {
 public:
  Rows(int64_t count, int64_t width)
      : pitch_(CeilDiv(width, kKeys<K>) * kKeys<K>), keys_(count * pitch_ + 2 * kKeys<K>) {
    const uintptr_t gap = -reinterpret_cast<uintptr_t>(keys_.data()) % (kKeys<K> * sizeof(K));
    first_ = keys_.data() + gap / sizeof(K);
  }

  int64_t pitch() const { return pitch_; }
  K* operator[](int64_t row) const { return first_ + row * pitch_; }

 private:
  int64_t pitch_;
  std::vector<K> keys_;
  K* first_;
};

// Where a stage gets its keys, and where it leaves the greatest. Places count from the first pixel.
template <typename K>
struct KeyStreams {
  using Load = std::function<void(int64_t place, int64_t count, K* keys)>;

  K outside;
  Load load;
  std::function<void(const K* keys, int64_t count, int64_t place)> store;
  Load reload;  // Reads what has been stored.

  // Pixels `first` to `end` of a row that starts at `place`. They may lie outside it.
  void LoadPadded(const Volumes& volumes, int64_t place, int64_t first, int64_t end,
                  K* keys) const {
    const int64_t channels = volumes.channels;
    const int64_t low = std::max<int64_t>(first, 0), high = std::min(end, volumes.sizes[2]);
    K* inside = std::fill_n(keys, (low - first) * channels, K(outside));
    load(place + low * channels, (high - low) * channels, inside);
    std::fill_n(inside + (high - low) * channels, (end - high) * channels, K(outside));
  }
};

// `to` may be either source, or lie before them.
template <typename K>
void GreaterOfTwo(const K* a, const K* b, int64_t count, K* to) {
  for (int64_t i = 0; i < count; i += kKeys<K>)
    StoreRaw(Greater(LoadKeys(a + i), LoadKeys(b + i)), to + i);
}

// Each of the `size` keys is the greatest of `length` pixels from its own on. Makes it that of
// `wanted` pixels, wherever there are as many, and leaves the result in `to`, which may be `keys`.
template <typename K>
void Lengthen(K* keys, int64_t size, int64_t channels, int64_t length, int64_t wanted, K* to) {
  while (length < wanted) {
    const int64_t next = std::min(wanted, 4 * length), count = size - (next - 1) * channels;
    const K *second = keys + length * channels, *last = keys + (next - length) * channels;
    K* results = next == wanted ? to : keys;
    if (next <= 2 * length) {
      GreaterOfTwo(keys, last, count, results);
    } else {
      const K* third = std::min(second + length * channels, last);
      for (int64_t i = 0; i < count; i += kKeys<K>) {
        StoreRaw(Greater(Greater(LoadKeys(keys + i), LoadKeys(second + i)),
                         Greater(LoadKeys(third + i), LoadKeys(last + i))),
                 results + i);
      }
    }
    length = next;
  }
}

// The greatest of each `side` rows in succession, by the method of van Herk, Gil and Werman: in
// blocks of `side` rows, every window is the end of one block and the start of the next.
template <typename K>
class SlidingRows {
 public:
  SlidingRows(int64_t side, int64_t width) : side_(side), rows_(side + 1, width) {}

  // Makes `count` windows. `fetch(i, keys)` writes row i, and `emit(i, keys)` gets window i.
  template <typename Fetch, typename Emit>
  void Run(int64_t count, int64_t width, const Fetch& fetch, const Emit& emit) const {
    for (int64_t row = 0, slot = 0; row < count + side_ - 1; ++row) {
      fetch(row, rows_[slot]);
      if (++slot == side_) {
        while (--slot > 0) GreaterOfTwo(rows_[slot - 1], rows_[slot], width, rows_[slot - 1]);
      } else if (row >= side_) {
        K *start = rows_[side_], *end = rows_[slot];
        const K *newest = rows_[slot - 1], *before = slot == 1 ? newest : start;
        for (int64_t i = 0; i < width; i += kKeys<K>) {
          const auto greatest = Greater(LoadKeys(before + i), LoadKeys(newest + i));
          StoreRaw(greatest, start + i);
          StoreRaw(Greater(greatest, LoadKeys(end + i)), end + i);
        }
      }
      if (row >= side_ - 1) emit(row - side_ + 1, rows_[slot]);
    }
  }

 private:
  int64_t side_;
  Rows<K> rows_;
};

}  // namespace
}  // namespace tfa
