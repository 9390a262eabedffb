// Compares pixels, and turns the regions into labels or into a mask of those that stay.
#include "custom_ops/image/connected_components/connected_components_cpu.h"
#include "custom_ops/image/connected_components/connected_components_simd_regions.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

// Each flag is 0 or 255.
TFA_INLINE uint64_t PackFlags(const uint8_t (&flags)[64]) {
  uint64_t bits = 0;
#ifdef __AVX2__
  for (int i = 0; i < 64; i += 32)
    bits |= uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(LoadRaw<__m256i>(flags + i)))} << i;
#else
  for (int i = 0; i < 64; i += 8)
    bits |= (LoadRaw<uint64_t>(flags + i) & 0x8040201008040201) * 0x0101010101010101 >> 56 << i;
#endif
  return bits;
}

template <typename Label>
TFA_INLINE void Paint(const Word& word, const int32_t* run_labels, int count, Label* labels) {
  const int32_t* label = run_labels + word.runs_before;
  uint64_t starts = word.starts, nonzero = word.nonzero;
  int i = 0;
#ifdef __AVX2__
  if constexpr (std::is_same_v<Label, int32_t>) {
    using V = Vec<int32_t, 8>;
    constexpr uint64_t kOnes = 0x0101010101010101;
    for (; i + 8 <= count; i += 8, starts >>= 8, nonzero >>= 8) {
      label += starts & 1;
      // Byte k counts the starts among pixels 1 to k.
      const uint64_t flags = (((starts & 0xfe) * kOnes & 0x8040201008040201) + 0x7f * kOnes) >> 7;
      const uint64_t counts = (flags & kOnes) * kOnes;
      const V chosen = BitCast<V>(_mm256_permutevar8x32_epi32(
          LoadRaw<__m256i>(label), _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(counts))));
      const V bits = V{1, 2, 4, 8, 16, 32, 64, 128} & static_cast<int32_t>(nonzero);
      StoreRaw(chosen & (bits > 0), labels + i);
      label += counts >> 56;
    }
  }
#endif
  for (; i < count; ++i, starts >>= 1, nonzero >>= 1) {
    label += starts & 1;
    labels[i] = *label & -static_cast<int32_t>(nonzero & 1);
  }
}

// The number of pixels under each label.
std::vector<int64_t> CountPixels(Regions& regions) {
  std::vector<int64_t> sizes(regions.count() + int64_t{1});
  for (int64_t w = 0; w < regions.word_count(); ++w) {
    const Word& word = regions.word(w);
    const int32_t* label = regions.labels() + word.runs_before;
    uint64_t rest = word.nonzero;
    for (uint64_t starts = word.starts; starts; starts &= starts - 1) {
      const uint64_t before = ~starts & (starts - 1);
      sizes[*label++] += __builtin_popcountll(rest & before);
      rest &= ~before;
    }
    sizes[*label] += __builtin_popcountll(rest);
  }
  return sizes;
}

// Replaces the label of each run by 1 if its region stays, and otherwise by 0.
void Select(const Grid& grid, Selection selection, Regions& regions) {
  const std::vector<int64_t> sizes = CountPixels(regions);
  int32_t* const labels = regions.labels();
  if (!selection.largest) {
    for (int64_t run = 1; run <= regions.runs(); ++run)
      labels[run] = sizes[labels[run]] >= selection.min_size;
    return;
  }
  int64_t first = 1;
  for (int64_t end = grid.example_size(); end <= grid.size; end += grid.example_size()) {
    const int64_t last = regions.RunOf(end - 1);
    int32_t largest = 0;
    for (int64_t run = first; run <= last; ++run)
      largest = sizes[labels[run]] > sizes[largest] ? labels[run] : largest;
    for (; first <= last; ++first) labels[first] = labels[first] == largest;
  }
}

}  // namespace

template <Isa kIsa>
template <typename Bits>
Compare ConnectedComponentsCpu<kIsa>::CompareNumbers(const Grid& grid, Encoding<Bits> encoding,
                                                     const Bits* pixels) const {
  return [=](int64_t first, const int64_t* offsets, int count, uint64_t* bits) {
    const auto nonzero = [=](int64_t i) { return (pixels[i] & encoding.magnitude) != 0; };
    const auto equal = [=](int64_t i, int64_t j) -> bool {
      return (pixels[i] == pixels[j]) &
             (static_cast<Bits>(pixels[i] & encoding.magnitude) <= encoding.infinity);
    };
    for (int k = 0; k < count; ++k) {
      const int64_t offset = offsets[k];
      if (first < offset || first + 64 > grid.size) {
        bits[k] = CompareOneByOne(grid, first, offset, nonzero, equal);
        continue;
      }
      uint8_t flags[64];
      if (offset == 0) {
        for (int i = 0; i < 64; ++i) flags[i] = nonzero(first + i) ? 255 : 0;
      } else {
        for (int i = 0; i < 64; ++i) flags[i] = equal(first + i, first + i - offset) ? 255 : 0;
      }
      bits[k] = PackFlags(flags);
    }
  };
}

template <Isa kIsa>
template <typename Label>
void ConnectedComponentsCpu<kIsa>::Number(const Grid& grid, const Compare& compare,
                                          Label* labels) const {
  if (grid.size == 0) return;
  Regions regions(threads, grid, compare);
  threads.For(regions.word_count(), Regions::kWords, [&](int64_t begin, int64_t end) {
    for (int64_t w = begin; w < end; ++w) {
      const int count = std::min<int64_t>(64, grid.size - w * 64);
      Paint(regions.word(w), regions.labels(), count, labels + w * 64);
    }
  });
}

template <Isa kIsa>
template <typename Bits>
void ConnectedComponentsCpu<kIsa>::Keep(const Grid& grid, Selection selection,
                                        Encoding<Bits> encoding, const Bits* pixels,
                                        Bits* kept) const {
  if (grid.size == 0) return;
  const Compare compare = CompareNumbers(grid, encoding, pixels);
  Regions regions(threads, grid, compare);
  Select(grid, selection, regions);
  threads.For(regions.word_count(), Regions::kWords, [&](int64_t begin, int64_t end) {
    for (int64_t w = begin; w < end; ++w) {
      const int count = std::min<int64_t>(64, grid.size - w * 64);
      int32_t stays[64];
      Paint(regions.word(w), regions.labels(), count, stays);
      const Bits* __restrict from = pixels + w * 64;
      Bits* __restrict to = kept + w * 64;
      for (int i = 0; i < count; ++i) to[i] = from[i] & static_cast<Bits>(-stays[i]);
    }
  });
}

using Loops = ConnectedComponentsCpu<kThisIsa>;
template Compare Loops::CompareNumbers(const Grid&, Encoding<uint8_t>, const uint8_t*) const;
template Compare Loops::CompareNumbers(const Grid&, Encoding<uint16_t>, const uint16_t*) const;
template Compare Loops::CompareNumbers(const Grid&, Encoding<uint32_t>, const uint32_t*) const;
template Compare Loops::CompareNumbers(const Grid&, Encoding<uint64_t>, const uint64_t*) const;
template void Loops::Keep(const Grid&, Selection, Encoding<uint8_t>, const uint8_t*,
                          uint8_t*) const;
template void Loops::Keep(const Grid&, Selection, Encoding<uint16_t>, const uint16_t*,
                          uint16_t*) const;
template void Loops::Keep(const Grid&, Selection, Encoding<uint32_t>, const uint32_t*,
                          uint32_t*) const;
template void Loops::Keep(const Grid&, Selection, Encoding<uint64_t>, const uint64_t*,
                          uint64_t*) const;
template void Loops::Number(const Grid&, const Compare&, int32_t*) const;
template void Loops::Number(const Grid&, const Compare&, int64_t*) const;

}  // namespace tfa
