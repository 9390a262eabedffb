// The checked span of tokens that take part.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

// The same limit is in tensorflow_addons/text/_skip_gram/skip_gram_op.py.
constexpr int64_t kMostSkipGramPairs = int64_t{1} << 28;

// The tokens from `start` up to, but not including, `start + count` take part.
struct SkipGramSpan {
  int64_t start, count, min_skips, max_skips;
  bool emit_self;
};

// A negative `limit` means no limit.
inline SkipGramSpan CheckSkipGramSpan(const Shape& shape, int32_t min_skips, int32_t max_skips,
                                      int32_t start, int32_t limit, bool emit_self) {
  RequireRank(shape, 1, "input_tensor");
  Require(0 <= min_skips && min_skips <= max_skips,
          "`min_skips` must be from 0 to `max_skips`, got ", min_skips, " and ", max_skips, ".");
  Require(start >= 0, "`start` must not be negative, got ", start, ".");
  const int64_t left = std::max<int64_t>(shape[0] - start, 0);
  return {start, limit < 0 ? left : std::min<int64_t>(left, limit), min_skips, max_skips,
          emit_self};
}

}  // namespace tfa
