// Stable sorts of positions by their keys. They turn a scatter into a gather of fixed order.
#pragma once

#include <numeric>
#include <vector>

#include "custom_ops/runtime/gather/search.h"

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

struct NumberStep {
  int64_t* order;

  TFA_HOST_DEVICE void operator()(int64_t i) const { order[i] = i; }
};

// Merges pairs of sorted runs: each item counts those of the other run that go before it.
template <typename Keys>
struct MergeStep {
  Keys keys;
  int64_t count, run;
  const int64_t* order;
  int64_t* merged;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t own = i & ~(run - 1), other = own ^ run;
    const auto key = keys[order[i]];
    const int64_t place = Bisect(other, std::min(other + run, count), [&](int64_t j) {
      return own < other ? keys[order[j]] >= key : keys[order[j]] > key;
    });
    merged[std::min(own, other) + (i - own) + (place - other)] = order[i];
  }
};

// A merge sort, with one step for each doubling of the runs.
template <typename Launcher, typename Keys>
const int64_t* SortOnDevice(const Launcher& launcher, Keys keys, int64_t count) {
  int64_t* order = launcher.template Scratch<int64_t>(count);
  int64_t* merged = launcher.template Scratch<int64_t>(count);
  launcher.ForEach(count, NumberStep{order});
  for (int64_t run = 1; run < count; run *= 2) {
    launcher.ForEach(count, MergeStep<Keys>{keys, count, run, order, merged});
    std::swap(order, merged);
  }
  return order;
}

}  // namespace tfa
