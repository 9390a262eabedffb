// The beginnings of Eigen's device classes, through which TensorFlow holds its threads and streams.
// tensorflow_addons/tests/abi_test.py checks them against the installed TensorFlow's headers.
#pragma once

#include <functional>

namespace tfa::eigen_layout {

struct ThreadPool {
  virtual void Schedule(std::function<void()> task) = 0;
};

struct ThreadPoolDevice {
  ThreadPool* pool;
  int threads;
};

struct Stream {
  virtual ~Stream() = default;
  virtual void* const& stream() const = 0;
};

struct GpuDevice {
  const Stream* stream;
};

}  // namespace tfa::eigen_layout
