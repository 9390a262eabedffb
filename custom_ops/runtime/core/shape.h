// Shapes, and size arithmetic that cannot overflow unnoticed.
#pragma once

#include <vector>

#include "custom_ops/runtime/core/errors.h"

namespace tfa {

using Shape = std::vector<int64_t>;

// Throws if a size is negative or the product of the non-zero sizes does not fit in 63 bits.
int64_t ElementCount(const Shape& shape);

// Throws ResourceExhausted if the array is larger than the machine's memory. Linux might grant
// such a request, and then kill the process as it fills.
void RequireFitsInMemory(const Shape& shape, int64_t element_bytes);

inline void RequireRank(const Shape& shape, size_t rank, const char* name) {
  Require(shape.size() == rank, "`", name, "` must have rank ", rank, ", got shape ", shape, ".");
}

inline void RequireShape(const Shape& shape, const Shape& expected, const char* name) {
  Require(shape == expected, "`", name, "` must have shape ", expected, ", got ", shape, ".");
}

TFA_HOST_DEVICE constexpr int64_t CeilDiv(int64_t a, int64_t b) { return a / b + (a % b > 0); }

}  // namespace tfa
