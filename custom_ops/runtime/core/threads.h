// A parallel loop over borrowed threads.
#pragma once

#include <algorithm>
#include <functional>

#include "custom_ops/runtime/core/platform.h"

namespace tfa {

class Threads {
 public:
  using Schedule = std::function<void(std::function<void()>)>;
  using Body = std::function<void(int64_t begin, int64_t end)>;

  // Only the calling thread.
  Threads() = default;
  Threads(int count, Schedule schedule) : count_(count), schedule_(std::move(schedule)) {}

  int count() const { return count_; }

  // Calls `body` on [0, block), [block, 2 * block), ... up to `total`. The blocks do not depend on
  // the number of threads, so neither do the results. If blocks throw, so does this, with the
  // error of the first of them.
  void For(int64_t total, int64_t block, const Body& body) const;

 private:
  int count_ = 1;
  Schedule schedule_;
};

// A block size at which waking a thread pays, for items of about `cost` operations each.
inline int64_t BlockFor(int64_t cost) {
  return std::max<int64_t>(1, (1 << 16) / std::max<int64_t>(1, cost));
}

}  // namespace tfa
