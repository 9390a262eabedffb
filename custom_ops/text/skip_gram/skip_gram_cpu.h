// Pairs each token with its neighbours in a window of random size.
#pragma once

#include <vector>

#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/text/skip_gram/skip_gram_geometry.h"
#include "custom_ops/text/skip_gram/skip_gram_math.h"

namespace tfa {

// A place in a stream of random numbers.
struct RandomPlace {
  uint64_t seed, seed2, position;
};

// Counts the pairs and then lists them. Both passes draw the windows, which are never stored.
class SkipGramPairs {
 public:
  SkipGramPairs(const Threads& threads, SkipGramSpan span, RandomPlace random)
      : threads_(threads), span_(span), random_(random), offsets_(CeilDiv(span.count, kBlock) + 1) {
    threads.For(span.count, kBlock, [&](int64_t begin, int64_t end) {
      int64_t pairs = 0;
      ForEachWindow(begin, end, [&](int64_t, int64_t first, int64_t last) {
        pairs += last - first + span.emit_self;
      });
      offsets_[begin / kBlock + 1] = pairs;
    });
    for (size_t i = 1; i < offsets_.size(); ++i) {
      offsets_[i] += offsets_[i - 1];
      Require(offsets_[i] <= kMostSkipGramPairs, "The output would pass the limit of ",
              kMostSkipGramPairs, " pairs. Lower `max_skips`, which is ", span.max_skips,
              ", or take the input in parts with `start` and `limit`.");
    }
  }

  int64_t size() const { return offsets_.back(); }

  // Calls `emit(pair, token, label)`, from several threads. The last two index the whole input.
  template <typename Emit>
  void ForEach(const Emit& emit) const {
    threads_.For(span_.count, kBlock, [&](int64_t begin, int64_t end) {
      int64_t pair = offsets_[begin / kBlock];
      ForEachWindow(begin, end, [&](int64_t token, int64_t first, int64_t last) {
        for (int64_t label = first; label <= last; ++label) {
          if (label != token || span_.emit_self)
            emit(pair++, span_.start + token, span_.start + label);
        }
      });
    });
  }

 private:
  static constexpr int64_t kBlock = 4096;  // Even, since one draw serves two tokens.

  // The sizes are those that tf.random.uniform draws as int64 from the same place.
  template <typename Visit>
  void ForEachWindow(int64_t begin, int64_t end, const Visit& visit) const {
    const uint64_t choices = span_.max_skips - span_.min_skips + 1;
    std::array<uint64_t, 2> bits = {};
    for (int64_t i = begin; i < end; ++i) {
      if (i % 2 == 0) bits = Philox(random_.seed, random_.seed2, random_.position + i / 2);
      const int64_t skips = span_.min_skips + bits[i % 2] % choices;
      visit(i, std::max<int64_t>(i - skips, 0), std::min(i + skips, span_.count - 1));
    }
  }

  const Threads threads_;
  const SkipGramSpan span_;
  const RandomPlace random_;
  std::vector<int64_t> offsets_;  // The number of pairs before each block.
};

}  // namespace tfa
