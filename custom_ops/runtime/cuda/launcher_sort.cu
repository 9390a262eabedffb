// In a file of its own, since CUB is slow to compile.
#include <cub/device/device_radix_sort.cuh>

#include "custom_ops/runtime/cuda/launcher.h"

namespace tfa {

int CudaLauncher::SortPairs(uint32_t* keys[2], uint32_t* values[2], uint32_t count,
                            int bits) const {
  cub::DoubleBuffer<uint32_t> key_buffers(keys[0], keys[1]), value_buffers(values[0], values[1]);
  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    CheckCuda(cub::DeviceRadixSort::SortPairs(scratch, bytes, key_buffers, value_buffers, count, 0,
                                              bits, stream_));
  };
  sort(nullptr);  // Only sets `bytes`.
  sort(Scratch<char>(bytes));
  return value_buffers.selector;
}

}  // namespace tfa
