// Union-find over runs of equal pixels, which are found and counted in bit masks.
#pragma once

#include <memory>

#include "custom_ops/image/connected_components/connected_components_cpu.h"
#include "custom_ops/runtime/algorithms/search.h"

namespace tfa {
namespace {

// 64 pixels.
struct Word {
  uint64_t nonzero;
  uint64_t starts;  // The first pixel of each run.
  uint64_t above;   // Those that are non-zero and equal the pixel above.
  int64_t runs_before;
};

// The pixels of a word that lie on a face of their example. The far face in depth is not needed.
struct Faces {
  uint64_t left, right, top, bottom, front;
};

// Gives the faces of one word after another.
class FaceFinder {
 public:
  FaceFinder(const Grid& grid, int64_t word)
      : grid_(grid),
        row_(-(word * 64 % grid.width)),
        y_(word * 64 / grid.width % grid.height),
        z_(word * 64 / grid.width / grid.height % grid.depth) {}

  TFA_INLINE Faces Next() {
    Faces faces{};
    while (row_ < 64) {
      const int64_t end = row_ + grid_.width;
      const uint64_t all = ~uint64_t{0};
      const uint64_t row =
          all << std::max<int64_t>(row_, 0) & all >> std::max<int64_t>(64 - end, 0);
      if (row_ >= 0) faces.left |= uint64_t{1} << row_;
      if (y_ == 0) faces.top |= row;
      if (y_ == grid_.height - 1) faces.bottom |= row;
      if (z_ == 0) faces.front |= row;
      if (end > 64) break;
      faces.right |= uint64_t{1} << (end - 1);
      row_ = end;
      if (++y_ == grid_.height) y_ = 0, z_ = z_ + 1 < grid_.depth ? z_ + 1 : 0;
    }
    row_ -= 64;
    return faces;
  }

 private:
  const Grid grid_;
  int64_t row_;  // Where the current row starts, counted from the word's first pixel.
  int64_t y_, z_;
};

// The regions of a batch that is not empty.
class Regions {
 public:
  Regions(const Threads& threads, const Grid& grid, const Compare& compare)
      : grid_(grid),
        compare_(compare),
        word_count_(CeilDiv(grid.size, 64)),
        words_(new Word[word_count_ + 1]) {
    threads.For(word_count_, kWords, [&](int64_t begin, int64_t end) { FindRuns(begin, end); });
    words_[0].runs_before = 0;
    for (int64_t w = 0; w < word_count_; ++w)
      words_[w + 1].runs_before = words_[w].runs_before + __builtin_popcountll(words_[w].starts);
    Require(runs() <= INT32_MAX, "`images` has ", runs(),
            " runs of equal pixels, above the limit of ", INT32_MAX, ".");
    // Those who read the labels may load a vector past the end.
    parents_.reset(new int32_t[runs() + 8]);
    JoinAll(threads);
    NumberRoots();
  }

  // A block of words for one thread.
  static constexpr int64_t kWords = 1024;

  int64_t word_count() const { return word_count_; }
  const Word& word(int64_t w) const { return words_[w]; }
  int64_t runs() const { return words_[word_count_].runs_before; }
  int32_t count() const { return count_; }

  // The region of each run. Both count from 1.
  int32_t* labels() { return &parents_[0]; }

  // The last run that starts at or before a pixel.
  TFA_INLINE int32_t RunOf(uint64_t pixel) const {
    const Word& word = words_[pixel / 64];
    return word.runs_before + __builtin_popcountll(word.starts << (63 - pixel % 64));
  }

 private:
  // Only joins whose earlier run is in (after, last] are made.
  struct Span {
    int64_t after, last;
  };

  void FindRuns(int64_t begin, int64_t end) {
    FaceFinder finder(grid_, begin);
    const int64_t offsets[] = {0, 1, grid_.width};
    for (int64_t w = begin; w < end; ++w) {
      const Faces faces = finder.Next();
      uint64_t bits[3];
      compare_(w * 64, offsets, 3, bits);
      words_[w] = {bits[0], bits[0] & (~bits[1] | faces.left), bits[0] & bits[2] & ~faces.top, 0};
    }
  }

  // A block joins the runs that start in it. Joins with earlier ones, which lie within `reach` of
  // its start, follow on one thread.
  void JoinAll(const Threads& threads) {
    const int64_t plane = grid_.depth > 1 ? grid_.height * grid_.width : 0;
    const int64_t reach = CeilDiv(plane + 2 * grid_.width + 1, 64);
    const int64_t block = std::max(kWords, 16 * reach);
    threads.For(word_count_, block, [&](int64_t begin, int64_t end) {
      const Span own{words_[begin].runs_before, words_[end].runs_before};
      for (int64_t run = own.after + 1; run <= own.last; ++run) parents_[run] = run;
      JoinWords(begin, end, own);
    });
    for (int64_t begin = block; begin < word_count_; begin += block)
      JoinWords(begin, std::min(word_count_, begin + reach), {0, words_[begin].runs_before});
  }

  // A join is left out wherever it follows from others: if the pixel before makes it too, or if a
  // neighbour that is nearer to both is equal as well.
  void JoinWords(int64_t begin, int64_t end, Span span) {
    for (int64_t w = begin; w < end; ++w) Join(w, Stretches(w, words_[w].above), grid_.width, span);
    if (grid_.depth == 1 && grid_.connectivity == 1) return;
    const int64_t width = grid_.width, plane = grid_.height * width;
    FaceFinder finder(grid_, begin);
    for (int64_t w = begin; w < end; ++w) {
      const Faces faces = finder.Next();
      const uint64_t nonzero = words_[w].nonzero, above = words_[w].above;
      const uint64_t unlike_above = nonzero & ~above & ~faces.top;
      if (grid_.connectivity > 1) JoinAslant(w, faces, unlike_above, width, span);
      if (!(nonzero & ~faces.front)) continue;

      const uint64_t behind = Like(w, nonzero & ~faces.front, plane);
      Join(w, Stretches(w, behind) & ~(above & Before(&Word::above, w, plane)), plane, span);
      if (grid_.connectivity == 1) continue;
      const uint64_t unlike_behind = nonzero & ~faces.front & ~behind;
      JoinAslant(w, faces, unlike_behind, plane, span);
      const auto join_row = [&](uint64_t pixels, int64_t offset) {
        const uint64_t like = Like(w, pixels, offset);
        Join(w, Stretches(w, like), offset, span);
        if (grid_.connectivity > 2) JoinAslant(w, faces, pixels & ~like, offset, span);
      };
      join_row(unlike_behind & unlike_above, plane + width);
      const uint64_t below = Before(&Word::above, w, -width);
      join_row(unlike_behind & ~below & ~faces.bottom, plane - width);
    }
  }

  // One of the masks, for the pixels that lie `offset` before those of word `w`.
  TFA_INLINE uint64_t Before(uint64_t Word::* mask, int64_t w, int64_t offset) const {
    const int64_t at = w - (offset >> 6), shift = offset & 63;
    const auto read = [&](int64_t i) { return IsOutside{word_count_}(i) ? 0 : words_[i].*mask; };
    return read(at) << shift | read(at - 1) >> 1 >> (63 - shift);
  }

  // Those of `pixels` that equal the pixel `offset` before. Zeros are ruled out without a look.
  TFA_INLINE uint64_t Like(int64_t w, uint64_t pixels, int64_t offset) const {
    pixels &= Before(&Word::nonzero, w, offset);
    uint64_t like = 0;
    if (pixels) compare_(w * 64, &offset, 1, &like);
    return pixels & like;
  }

  // Of neighbouring pixels of one run, the first.
  TFA_INLINE uint64_t Stretches(int64_t w, uint64_t pixels) const {
    return pixels & (words_[w].starts | ~(pixels << 1));
  }

  // Joins the ends of runs among `pixels` with what lies to the left and right of `offset`.
  TFA_INLINE void JoinAslant(int64_t w, const Faces& faces, uint64_t pixels, int64_t offset,
                             Span span) {
    const Word& word = words_[w];
    const uint64_t firsts = pixels & word.starts & ~faces.left;
    const uint64_t lasts = pixels & ~((word.nonzero & ~word.starts) >> 1) & ~faces.right;
    Join(w, Like(w, firsts, offset + 1), offset + 1, span);
    Join(w, Like(w, lasts, offset - 1), offset - 1, span);
  }

  // The root of a set is its first run.
  TFA_INLINE void Join(int64_t w, uint64_t pixels, int64_t offset, Span span) {
    for (; pixels; pixels &= pixels - 1) {
      const int64_t pixel = w * 64 + __builtin_ctzll(pixels);
      const int32_t earlier = RunOf(pixel - offset);
      if (earlier <= span.after || earlier > span.last) continue;
      const int32_t a = Root(earlier), b = Root(RunOf(pixel));
      parents_[std::max(a, b)] = std::min(a, b);
    }
  }

  TFA_INLINE int32_t Root(int32_t run) {
    while (parents_[run] != run) run = parents_[run] = parents_[parents_[run]];
    return run;
  }

  // A parent precedes its children, so it has its label by the time that they need it.
  void NumberRoots() {
    int32_t count = 0;
    parents_[0] = 0;
    for (int64_t run = 1; run <= runs(); ++run) {
      const bool is_root = parents_[run] == run;
      const int32_t inherited = parents_[parents_[run]];
      count += is_root;
      parents_[run] = is_root ? count : inherited;
    }
    count_ = count;
  }

  const Grid grid_;
  const Compare& compare_;
  const int64_t word_count_;
  const std::unique_ptr<Word[]> words_;
  std::unique_ptr<int32_t[]> parents_;
  int32_t count_ = 0;
};

}  // namespace
}  // namespace tfa
