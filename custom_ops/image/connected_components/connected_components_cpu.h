// Labels the 4-connected regions of equal non-zero pixels in [batch, height, width] images, from 1
// and in the order of their first pixels. The batch is one flat array, read 64 pixels at a time.
#pragma once

#include <functional>

#include "custom_ops/image/connected_components/connected_components_geometry.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

// One bit for each of 64 pixels. Comparisons need not mind the borders of rows and images.
struct Likeness {
  uint64_t nonzero, like_left, like_above;
};

// Describes the pixels from `first` on.
using Compare = std::function<Likeness(int64_t first)>;

template <typename IsNonzero, typename AreEqual>
Likeness CompareOneByOne(const Grid& grid, int64_t first, IsNonzero nonzero, AreEqual equal) {
  Likeness bits{};
  for (int64_t i = first; i < std::min(first + 64, grid.size); ++i) {
    bits.nonzero |= uint64_t{nonzero(i)} << (i - first);
    bits.like_left |= uint64_t{i >= 1 && equal(i, i - 1)} << (i - first);
    bits.like_above |= uint64_t{i >= grid.width && equal(i, i - grid.width)} << (i - first);
  }
  return bits;
}

// Numbers are compared by their bits. A float is zero if its magnitude is, and equals nothing if
// that is above infinity's.
template <typename Bits>
struct Encoding {
  Bits magnitude = static_cast<Bits>(-1), infinity = static_cast<Bits>(-1);
};

template <Isa kIsa>
struct ConnectedComponentsCpu {
  Threads threads;

  template <typename Bits>
  Compare CompareNumbers(const Grid& grid, Encoding<Bits> encoding, const Bits* pixels) const;

  template <typename Label>
  void Number(const Grid& grid, const Compare& compare, Label* labels) const;
};

}  // namespace tfa
