// Finds the regions of equal non-zero pixels. The batch is one flat array, read 64 pixels at a
// time.
#pragma once

#include <functional>

#include "custom_ops/image/connected_components/connected_components_geometry.h"
#include "custom_ops/image/connected_components/connected_components_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

// Gives a bit for each of the 64 pixels from `first` on, for each of `count` offsets: whether it
// equals the pixel so far before it, or for an offset of 0 whether it is non-zero. It need not mind
// the borders of rows and images.
using Compare =
    std::function<void(int64_t first, const int64_t* offsets, int count, uint64_t* bits)>;

template <typename IsNonzero, typename AreEqual>
uint64_t CompareOneByOne(const Grid& grid, int64_t first, int64_t offset, IsNonzero nonzero,
                         AreEqual equal) {
  uint64_t bits = 0;
  for (int64_t i = std::max(first, offset); i < std::min(first + 64, grid.size); ++i)
    bits |= uint64_t{offset == 0 ? nonzero(i) : equal(i, i - offset)} << (i - first);
  return bits;
}

// Which regions stay: those of at least `min_size` pixels, or each example's first largest.
struct Selection {
  int64_t min_size;
  bool largest;
};

template <Isa kIsa>
struct ConnectedComponentsCpu {
  Threads threads;

  template <typename Bits>
  Compare CompareNumbers(const Grid& grid, Encoding<Bits> encoding, const Bits* pixels) const;

  // From 1, in the order of the regions' first pixels.
  template <typename Label>
  void Number(const Grid& grid, const Compare& compare, Label* labels) const;

  template <typename Bits>
  void Keep(const Grid& grid, Selection selection, Encoding<Bits> encoding, const Bits* pixels,
            Bits* kept) const;
};

}  // namespace tfa
