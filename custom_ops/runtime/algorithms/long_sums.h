// On a GPU one thread sums each group of sorted items, so a large group would hold up all others.
// An earlier step therefore sums the runs: the aligned stretches that lie within one group.
#pragma once

#include "custom_ops/runtime/algorithms/search.h"

namespace tfa {

constexpr int64_t kRunLength = 64;

TFA_HOST_DEVICE Range ItemsOfRun(int64_t run) { return {run * kRunLength, (run + 1) * kRunLength}; }

// Covers a group in order, with calls of `on_item(index)` and `on_run(run)`.
template <typename OnItem, typename OnRun>
TFA_HOST_DEVICE void ForItemsAndRuns(Range group, const OnItem& on_item, const OnRun& on_run) {
  int64_t i = group.begin;
  if (group.end - i >= kRunLength) {
    for (; i % kRunLength != 0; ++i) on_item(i);
    const int64_t end = group.end / kRunLength;
    for (int64_t run = i / kRunLength; run < end; ++run) on_run(run);
    i = end * kRunLength;
  }
  for (; i < group.end; ++i) on_item(i);
}

}  // namespace tfa
