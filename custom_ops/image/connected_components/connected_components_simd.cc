// Union-find over runs of equal pixels, which are found and counted in bit masks.
#include <memory>

#include "custom_ops/image/connected_components/connected_components_cpu.h"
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

// 64 pixels.
struct Word {
  uint64_t nonzero;
  uint64_t starts;  // The first pixel of each run.
  uint64_t joins;   // A pixel of each stretch that a run shares with an equal one above it.
  int64_t runs_before;
};

void FindRuns(const Grid& grid, const Compare& compare, int64_t begin, int64_t end, Word* words) {
  int64_t row = begin * 64 / grid.width * grid.width;  // The first pixel of the current row.
  int64_t y = row / grid.width % grid.height;
  for (int64_t w = begin; w < end; ++w) {
    const int64_t first = w * 64;
    auto [nonzero, like_left, like_above] = compare(first);
    for (; row < first + 64; row += grid.width, y = y + 1 < grid.height ? y + 1 : 0) {
      const int64_t from = std::max<int64_t>(row - first, 0), to = row + grid.width - first;
      if (row >= first) like_left &= ~(uint64_t{1} << from);
      if (y == 0) like_above &= ~(~uint64_t{0} << from & (to < 64 ? (uint64_t{1} << to) - 1 : -1));
      if (to > 64) break;
    }
    const uint64_t starts = nonzero & ~like_left;
    words[w] = {nonzero, starts, nonzero & like_above & (starts | ~(like_above << 1)), 0};
  }
}

// The run of a non-zero pixel. Runs count from 1.
TFA_INLINE int32_t RunOf(const Word* words, uint64_t pixel) {
  const Word& word = words[pixel / 64];
  return word.runs_before + __builtin_popcountll(word.starts << (63 - pixel % 64));
}

TFA_INLINE int32_t Root(int32_t* parents, int32_t run) {
  while (parents[run] != run) run = parents[run] = parents[parents[run]];
  return run;
}

// Makes the joins in words [begin, end) whose upper run is in (after, last]. The root of a set is
// its first run.
void Join(const Word* words, int64_t width, int64_t begin, int64_t end, int64_t after, int64_t last,
          int32_t* parents) {
  for (int64_t w = begin; w < end; ++w) {
    for (uint64_t joins = words[w].joins; joins; joins &= joins - 1) {
      const int64_t pixel = w * 64 + __builtin_ctzll(joins);
      const int32_t upper = RunOf(words, pixel - width);
      if (upper <= after || upper > last) continue;
      const int32_t a = Root(parents, upper), b = Root(parents, RunOf(words, pixel));
      parents[std::max(a, b)] = std::min(a, b);
    }
  }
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

}  // namespace

template <Isa kIsa>
template <typename Bits>
Compare ConnectedComponentsCpu<kIsa>::CompareNumbers(const Grid& grid, Encoding<Bits> encoding,
                                                     const Bits* pixels) const {
  return [=](int64_t first) -> Likeness {
    const auto nonzero = [=](int64_t i) { return (pixels[i] & encoding.magnitude) != 0; };
    const auto equal = [=](int64_t i, int64_t j) -> bool {
      return (pixels[i] == pixels[j]) &
             (static_cast<Bits>(pixels[i] & encoding.magnitude) <= encoding.infinity);
    };
    if (first < grid.width || first + 64 > grid.size)
      return CompareOneByOne(grid, first, nonzero, equal);
    uint8_t flags[3][64];
    for (int i = 0; i < 64; ++i) {
      flags[0][i] = nonzero(first + i) ? 255 : 0;
      flags[1][i] = equal(first + i, first + i - 1) ? 255 : 0;
      flags[2][i] = equal(first + i, first + i - grid.width) ? 255 : 0;
    }
    return {PackFlags(flags[0]), PackFlags(flags[1]), PackFlags(flags[2])};
  };
}

template <Isa kIsa>
template <typename Label>
void ConnectedComponentsCpu<kIsa>::Number(const Grid& grid, const Compare& compare,
                                          Label* labels) const {
  if (grid.size == 0) return;
  const int64_t count = CeilDiv(grid.size, 64), row_words = CeilDiv(grid.width, 64);
  const int64_t block = std::max<int64_t>(1024, 32 * row_words);
  const std::unique_ptr<Word[]> words(new Word[count + 1]);
  threads.For(count, block,
              [&](int64_t begin, int64_t end) { FindRuns(grid, compare, begin, end, &words[0]); });
  words[0].runs_before = 0;
  for (int64_t w = 0; w < count; ++w)
    words[w + 1].runs_before = words[w].runs_before + __builtin_popcountll(words[w].starts);
  const int64_t runs = words[count].runs_before;
  Require(runs <= INT32_MAX, "`image` has ", runs, " runs of equal pixels, above the limit of ",
          INT32_MAX, ".");

  // A block joins the runs that start in it. Joins with earlier ones, which lie in its first two
  // rows, follow on one thread. Paint reads a vector past the end.
  const std::unique_ptr<int32_t[]> parents(new int32_t[runs + 8]);
  threads.For(count, block, [&](int64_t begin, int64_t end) {
    const int64_t after = words[begin].runs_before, last = words[end].runs_before;
    for (int64_t run = after + 1; run <= last; ++run) parents[run] = run;
    Join(&words[0], grid.width, begin, end, after, last, &parents[0]);
  });
  for (int64_t begin = block; begin < count; begin += block) {
    const int64_t end = std::min(count, begin + 2 * row_words);
    Join(&words[0], grid.width, begin, end, 0, words[begin].runs_before, &parents[0]);
  }

  // A parent precedes its children, so it has its label by the time that they need it.
  int32_t components = 0;
  parents[0] = 0;
  for (int64_t run = 1; run <= runs; ++run) {
    const bool is_root = parents[run] == run;
    const int32_t inherited = parents[parents[run]];
    components += is_root;
    parents[run] = is_root ? components : inherited;
  }

  threads.For(count, block, [&](int64_t begin, int64_t end) {
    for (int64_t w = begin; w < end; ++w)
      Paint(words[w], &parents[0], std::min<int64_t>(64, grid.size - w * 64), labels + w * 64);
  });
}

using Loops = ConnectedComponentsCpu<kThisIsa>;
template Compare Loops::CompareNumbers(const Grid&, Encoding<uint8_t>, const uint8_t*) const;
template Compare Loops::CompareNumbers(const Grid&, Encoding<uint16_t>, const uint16_t*) const;
template Compare Loops::CompareNumbers(const Grid&, Encoding<uint32_t>, const uint32_t*) const;
template Compare Loops::CompareNumbers(const Grid&, Encoding<uint64_t>, const uint64_t*) const;
template void Loops::Number(const Grid&, const Compare&, int32_t*) const;
template void Loops::Number(const Grid&, const Compare&, int64_t*) const;

}  // namespace tfa
