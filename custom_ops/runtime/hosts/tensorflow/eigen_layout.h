// The beginnings of Eigen's device classes, through which TensorFlow holds its count of threads
// and its streams.
// tensorflow_addons/tests/abi_test.py checks them against the installed TensorFlow's headers.
#pragma once

namespace tfa::eigen_layout {

struct ThreadPoolDevice {
  const void* pool;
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
