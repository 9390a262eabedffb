// A GPU for tests that do without TensorFlow.
#pragma once

#include <vector>

#include "custom_ops/runtime/cuda/launcher.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {

// Owns device memory. Constructing one skips the test if there is no GPU.
class Gpu {
 public:
  Gpu() {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) throw Skip{"no GPU"};
  }
  Gpu(const Gpu&) = delete;
  ~Gpu() {
    for (void* block : blocks_) cudaFree(block);
  }

  void* stream() const { return nullptr; }

  template <typename T>
  T* Scratch(int64_t count) {
    CheckCuda(cudaMalloc(&blocks_.emplace_back(), std::max<int64_t>(1, count) * sizeof(T)));
    return static_cast<T*>(blocks_.back());
  }

  template <typename T>
  T* Upload(const std::vector<T>& values) {
    T* data = Scratch<T>(values.size());
    CheckCuda(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return data;
  }

  template <typename T>
  std::vector<T> Download(const T* data, int64_t count) const {
    std::vector<T> values(count);
    CheckCuda(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::vector<void*> blocks_;
};

}  // namespace tfa::testing
