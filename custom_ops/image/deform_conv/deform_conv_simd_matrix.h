// Products of matrices that are small enough to stay in the cache.
#pragma once

#include "custom_ops/runtime/simd/scratch_rows.h"

namespace tfa {
namespace {

// The sums of a tile take three quarters of the registers.
constexpr int kTileRows = 6, kTileVectors = kVectorBytes == 64 ? 4 : 2;

// The left factor, whose elements are read one by one, so that it may be transposed.
template <typename T>
struct Strided {
  const T* first;
  int64_t row_step, term_step;
};

template <int kVectors, typename T>
__attribute__((noinline)) void MultiplyTile(Strided<T> a, const T* b, int64_t b_stride,
                                            int64_t terms, bool adds, T* c, int64_t c_stride) {
  Vec<T> sums[kTileRows][kVectors] = {};
  for (int64_t term = 0; term < terms; ++term, a.first += a.term_step, b += b_stride) {
    Vec<T> right[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) right[v] = Load(b + v * kLanes<T>);
#pragma GCC unroll 6
    for (int row = 0; row < kTileRows; ++row) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) sums[row][v] += a.first[row * a.row_step] * right[v];
    }
  }
#pragma GCC unroll 6
  for (int row = 0; row < kTileRows; ++row) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      T* const to = c + row * c_stride + v * kLanes<T>;
      Store(adds ? Load(to) + sums[row][v] : sums[row][v], to);
    }
  }
}

struct ProductSizes {
  int64_t rows, terms, columns;
};

// c = a * b, or c += a * b. It works on whole tiles of rows and whole vectors of columns, for which
// all three must have room. There must be a term.
template <typename T, int kVectors = kTileVectors>
void Multiply(const ProductSizes& n, Strided<T> a, const ScratchRows<T>& b, bool adds, T* c,
              int64_t c_stride, int64_t column = 0) {
  // So many rows of `b` stay in the nearest cache. Summing in such runs also loses fewer digits.
  constexpr int64_t kTerms = 64;
  for (; column + (kVectors - 1) * kLanes<T> < n.columns; column += kVectors * kLanes<T>) {
    for (int64_t term = 0; term < n.terms; term += kTerms) {
      for (int64_t row = 0; row < n.rows; row += kTileRows) {
        MultiplyTile<kVectors, T>(
            {a.first + row * a.row_step + term * a.term_step, a.row_step, a.term_step},
            b[term] + column, b.stride(), std::min(kTerms, n.terms - term), adds || term > 0,
            c + row * c_stride + column, c_stride);
      }
    }
  }
  if constexpr (kVectors > 1) Multiply<T, kVectors - 1>(n, a, b, adds, c, c_stride, column);
}

}  // namespace
}  // namespace tfa
