// Most pairs of boxes are far apart. So a cheap test runs on all, and the few that pass are queued
// until they fill whole vectors.
#pragma once

#include <vector>

#include "custom_ops/image/rotated_boxes/rotated_boxes_math.h"
#include "custom_ops/runtime/simd/rows.h"

namespace tfa {
namespace {

// Boxes with each of their six numbers in an array of its own, `stride` after the one before.
template <typename V, typename W>
TFA_INLINE RotatedBox<V> LoadBox(const W* from, int64_t stride) {
  const auto at = [&](int k) { return LoadRaw<V>(from + k * stride); };
  return {at(0), at(1), at(2), at(3), at(4), at(5)};
}

template <typename W>
TFA_INLINE void StoreBox(const RotatedBox<W>& box, W* to, int64_t stride) {
  const W numbers[] = {box.x, box.y, box.half_width, box.half_height, box.cos, box.sin};
  for (int k = 0; k < 6; ++k) to[k * stride] = numbers[k];
}

template <typename W>
class BoxList {
 public:
  explicit BoxList(int64_t count) : stride_(count + kLanes<W>), numbers_(6 * stride_) {}

  TFA_INLINE void Set(int64_t i, const RotatedBox<W>& box) { StoreBox(box, &numbers_[i], stride_); }

  // Calls `visit(j, other)` in order for each box `first + j` near `box`, with j below `count`.
  template <typename Visit>
  TFA_INLINE void ForEachNear(const RotatedBox<W>& box, int64_t first, int64_t count,
                              const Visit& visit) const {
    using V = Vec<W>;
    using Bits = Vec<std::conditional_t<sizeof(W) == 4, uint32_t, uint64_t>>;
    const RotatedBox<V> own{Splat<V>(box.x),           Splat<V>(box.y),   Splat<V>(box.half_width),
                            Splat<V>(box.half_height), Splat<V>(box.cos), Splat<V>(box.sin)};
    Bits lane_bits = {};
    for (int i = 0; i < kLanes<W>; ++i) lane_bits[i] = 1u << i;
    const W* numbers = numbers_.data() + first;
    const int64_t stride = stride_;
    // The bits of 32 boxes, two words at a time, spare most of the branches that are mispredicted.
    const auto word = [&](int64_t start) {
      Bits bits = {};
      for (int k = 0; k < 32 && start + k < count; k += kLanes<W>)
        bits |= BitCast<Bits>(AreNear(own, LoadBox<V>(numbers + start + k, stride))) & lane_bits
                                                                                           << k;
      return uint64_t{SumLanes(bits)};
    };
    for (int64_t start = 0; start < count; start += 64) {
      uint64_t close = word(start) | word(start + 32) << 32;
      if (count - start < 64) close &= (uint64_t{1} << (count - start)) - 1;
      for (; close != 0; close &= close - 1) {
        const int64_t j = start + __builtin_ctzll(close);
        visit(j, LoadBox<W>(numbers + j, stride));
      }
    }
  }

 private:
  int64_t stride_;
  std::vector<W> numbers_;
};

// Calls `finish(pairs, labels, count)` for each vector of pairs, in the order in which they came.
template <typename W, typename Label, typename Finish>
class PairQueue {
 public:
  explicit PairQueue(const Finish& finish) : finish_(finish) {}

  TFA_INLINE void Push(const RotatedBox<W>& box, const RotatedBox<W>& frame, Label label) {
    StoreBox(box, boxes_ + size_, kMost);
    StoreBox(frame, frames_ + size_, kMost);
    labels_[size_++] = label;
    if (size_ == kMost) Flush();
  }

  __attribute__((flatten, noinline)) void Flush() {
    using V = Vec<W>;
    for (int i = 0; i < size_; i += kLanes<W>) {
      finish_(BoxPair<V>(LoadBox<V>(boxes_ + i, kMost), LoadBox<V>(frames_ + i, kMost)),
              labels_ + i, std::min(kLanes<W>, size_ - i));
    }
    size_ = 0;
  }

 private:
  static constexpr int kMost = 128;

  Finish finish_;
  int size_ = 0;
  alignas(64) W boxes_[6 * kMost] = {}, frames_[6 * kMost] = {};
  Label labels_[kMost];
};

}  // namespace
}  // namespace tfa
