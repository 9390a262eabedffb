// Aligned scratch memory, for `*_simd.cc` files.
#pragma once

#include <memory>

#include "custom_ops/runtime/core/shape.h"
#include "custom_ops/runtime/simd/streaming.h"

namespace tfa {
namespace {

// Uninitialised, and starting on a cache line. An aligned `new` would need a newer libstdc++.
template <typename T>
class AlignedArray {
 public:
  explicit AlignedArray(int64_t count)
      : bytes_(new char[count * sizeof(T) + kLineBytes]),
        data_(reinterpret_cast<T*>(bytes_.get() + CountToLine(bytes_.get()))) {}

  operator T*() const { return data_; }

 private:
  std::unique_ptr<char[]> bytes_;
  T* data_;
};

// Uninitialised rows of `length` elements, whose element `aligned` starts a cache line. They are an
// odd number of lines apart, so that they do not compete for one set of the cache.
template <typename W>
class ScratchRows {
 public:
  ScratchRows(int64_t rows, int64_t length, int64_t aligned = 0)
      : stride_((CeilDiv(length, kLine) | 1) * kLine) {
    RequireFitsInMemory({rows, stride_}, sizeof(W));
    // The lines at both ends are whole, for LoadShifted.
    storage_.reset(new W[rows * stride_ + 3 * kLine]);
    first_ = storage_.get() + kLine + CountToLine(storage_.get() + aligned % kLine);
  }

  int64_t stride() const { return stride_; }
  W* operator[](int64_t row) const { return first_ + row * stride_; }

 private:
  static constexpr int64_t kLine = kLineBytes / sizeof(W);

  int64_t stride_;
  std::unique_ptr<W[]> storage_;
  W* first_;
};

// Calls `use(i, vector)` for kCount vectors in a row from ScratchRows. A load that straddles two
// cache lines costs double, and one of 64 bytes nearly always does; picking its words from whole
// lines does not.
template <int kCount, typename W, typename Use>
TFA_INLINE void LoadShifted(const W* from, const Use& use) {
#ifdef __AVX512F__
  const int32_t skew = reinterpret_cast<uintptr_t>(from) % kLineBytes;
  if (kCount > 1 && skew != 0 && (sizeof(W) >= 4 || skew % 4 == 0)) {
    constexpr Vec<int32_t> kWords = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const auto picks = BitCast<__m512i>(kWords + skew / 4);
    const char* const lines = reinterpret_cast<const char*>(from) - skew;
    __m512i low = LoadRaw<__m512i>(lines);
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) {
      __m512i high = LoadRaw<__m512i>(lines + (i + 1) * kLineBytes);
      // Otherwise the compiler loads each line twice.
      asm("" : "+v"(high));
      use(i, BitCast<Vec<W>>(_mm512_permutex2var_epi32(low, picks, high)));
      low = high;
    }
    return;
  }
#endif
#pragma GCC unroll 8
  for (int i = 0; i < kCount; ++i) use(i, LoadRaw<Vec<W>>(from + i * kLaneCount<Vec<W>>));
}

}  // namespace
}  // namespace tfa
