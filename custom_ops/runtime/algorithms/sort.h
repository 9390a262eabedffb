// Stable sorts of positions by their keys. They turn a scatter into a gather of fixed order.
#pragma once

#include <numeric>
#include <vector>

#include "custom_ops/runtime/algorithms/search.h"

namespace tfa {

// A radix sort, for keys from 0 up to but without `limit`.
template <typename Keys>
std::vector<int64_t> SortOnHost(Keys keys, int64_t count, int64_t limit) {
  constexpr int kBits = 11, kMask = (1 << kBits) - 1;
  std::vector<int64_t> order(count), sorted(count);
  std::iota(order.begin(), order.end(), 0);
  for (int shift = 0; shift < 63 && (limit - 1) >> shift > 0; shift += kBits) {
    int64_t next[kMask + 2] = {};
    for (int64_t i = 0; i < count; ++i) ++next[(keys[i] >> shift & kMask) + 1];
    std::partial_sum(std::begin(next), std::end(next), next);
    for (const int64_t i : order) sorted[next[keys[i] >> shift & kMask]++] = i;
    order.swap(sorted);
  }
  return order;
}

// Takes 32 bits of each key. At first `order` is yet to be numbered.
template <typename Keys>
struct TakeKeysStep {
  Keys keys;
  int shift;
  uint32_t *order, *parts;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    if (shift == 0) order[i] = i;
    parts[i] = int64_t{keys[order[i]]} >> shift;
  }
};

// The positions in the order of their keys, and the keys in that order.
template <typename Keys>
struct Sorted {
  Keys keys;
  const uint32_t* order;
  const uint32_t* narrow_keys;  // Null if they have more than 32 bits.

  TFA_HOST_DEVICE int64_t KeyAt(int64_t place) const {
    return narrow_keys ? narrow_keys[place] : int64_t{keys[order[place]]};
  }
};

// The same on a GPU, with 16 bytes of scratch memory for each key.
template <typename Launcher, typename Keys>
Sorted<Keys> SortOnDevice(const Launcher& launcher, Keys keys, int64_t count, int64_t limit) {
  if (count > UINT32_MAX)
    Fail(Code::kUnimplemented, "A GPU sorts fewer than 2^32 items at once, got ", count, ".");
  if (count == 0) return {keys, nullptr, nullptr};
  const auto buffer = [&] { return launcher.template Scratch<uint32_t>(count); };
  uint32_t *parts[] = {buffer(), buffer()}, *order[] = {buffer(), buffer()};
  const int bits = 64 - __builtin_clzll((limit - 1) | 1);
  for (int shift = 0; shift < bits; shift += 32) {
    launcher.ForEach(count, TakeKeysStep<Keys>{keys, shift, order[0], parts[0]});
    const int result = launcher.SortPairs(parts, order, count, std::min(32, bits - shift));
    std::swap(order[0], order[result]);
    std::swap(parts[0], parts[result]);
  }
  return {keys, order[0], bits <= 32 ? parts[0] : nullptr};
}

}  // namespace tfa
