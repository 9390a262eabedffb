#include "custom_ops/runtime/core/shape.h"

#include "custom_ops/runtime/core/system.h"

namespace tfa {

int64_t ElementCount(const Shape& shape) {
  int64_t product = 1;
  bool empty = false;
  for (const int64_t size : shape) {
    Require(size >= 0, "The shape ", shape, " has a negative size.");
    empty |= size == 0;
    Require(size == 0 || !__builtin_mul_overflow(product, size, &product), "The shape ", shape,
            " has too many elements.");
  }
  return empty ? 0 : product;
}

void RequireFitsInMemory(const Shape& shape, int64_t element_bytes) {
  static const int64_t memory = system::MemoryBytes();
  if (ElementCount(shape) > memory / element_bytes) {
    Fail(Code::kResourceExhausted, "An array of shape ", shape, " is larger than this machine's ",
         memory, " bytes of memory.");
  }
}

}  // namespace tfa
