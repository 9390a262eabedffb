// A stable sort of indices by a computed key, as steps of a GPU algorithm.
#pragma once

#include <utility>

#include "custom_ops/runtime/shape.h"

namespace tfa {
namespace radix {

constexpr int kDigitBits = 4, kDigits = 1 << kDigitBits;
// How many elements one step takes, in order.
constexpr int kRun = 64;

TFA_HOST_DEVICE int64_t RunEnd(int64_t run, int64_t count) {
  return (run + 1) * kRun < count ? (run + 1) * kRun : count;
}

struct SumRuns {
  const uint32_t* values;
  int64_t count;
  uint32_t* sums;

  TFA_HOST_DEVICE void operator()(int64_t run) const {
    uint32_t sum = 0;
    for (int64_t i = run * kRun; i < RunEnd(run, count); ++i) sum += values[i];
    sums[run] = sum;
  }
};

struct ScanRuns {
  uint32_t* values;
  int64_t count;
  const uint32_t* starts;  // Null if there is only one run.

  TFA_HOST_DEVICE void operator()(int64_t run) const {
    uint32_t sum = starts ? starts[run] : 0;
    for (int64_t i = run * kRun; i < RunEnd(run, count); ++i) {
      const uint32_t value = values[i];
      values[i] = sum;
      sum += value;
    }
  }
};

// Replaces each value by the sum of those before it.
template <typename Launcher>
void ExclusiveScan(const Launcher& launcher, uint32_t* values, int64_t count) {
  const int64_t runs = CeilDiv(count, kRun);
  uint32_t* sums = nullptr;
  if (runs > 1) {
    sums = launcher.template Scratch<uint32_t>(runs);
    launcher.ForEach(runs, SumRuns{values, count, sums});
    ExclusiveScan(launcher, sums, runs);
  }
  launcher.ForEach(runs, ScanRuns{values, count, sums});
}

// Without `to`, counts each run's digits in `places`. With it, moves the run's elements there.
template <typename Key>
struct Pass {
  Key key;
  int shift;
  int64_t count;
  const uint32_t* from;  // Null stands for 0, 1, 2...
  uint32_t *places, *to;

  TFA_HOST_DEVICE void operator()(int64_t run) const {
    const int64_t runs = CeilDiv(count, kRun);
    for (int64_t i = run * kRun; i < RunEnd(run, count); ++i) {
      const uint32_t index = from ? from[i] : i;
      const uint32_t place = places[(key(index) >> shift) % kDigits * runs + run]++;
      if (to) to[place] = index;
    }
  }
};

}  // namespace radix

// The indices below `count` in order of `key(index)`, which lies in [0, largest], and then of
// index.
template <typename Launcher, typename Key>
const uint32_t* SortedIndices(const Launcher& launcher, int64_t count, Key key, int64_t largest) {
  if (count > UINT32_MAX)
    Fail(Code::kUnimplemented, "A GPU takes fewer than 2^32 points at once, got ", count, ".");
  const int64_t runs = CeilDiv(count, radix::kRun), counters = runs * radix::kDigits;
  uint32_t* places = launcher.template Scratch<uint32_t>(counters);
  uint32_t* sorted = launcher.template Scratch<uint32_t>(count);
  uint32_t* spare = launcher.template Scratch<uint32_t>(count);
  int shift = 0;
  do {
    const uint32_t* from = shift == 0 ? nullptr : sorted;
    launcher.Zero(places, counters);
    launcher.ForEach(runs, radix::Pass<Key>{key, shift, count, from, places, nullptr});
    radix::ExclusiveScan(launcher, places, counters);
    launcher.ForEach(runs, radix::Pass<Key>{key, shift, count, from, places, spare});
    std::swap(sorted, spare);
    shift += radix::kDigitBits;
  } while (shift < 64 && largest >> shift > 0);
  return sorted;
}

}  // namespace tfa
