// Reads Eigen's real devices through our view of them. Exits with 0 if that works.
#define EIGEN_USE_THREADS
#define EIGEN_USE_GPU
#include "custom_ops/runtime/hosts/tensorflow/eigen_layout.h"
#include "unsupported/Eigen/CXX11/Tensor"

struct FakeStream : Eigen::StreamInterface {
  cudaStream_t handle = reinterpret_cast<cudaStream_t>(0x1234);

  const cudaStream_t& stream() const override { return handle; }
  const cudaDeviceProp& deviceProperties() const override { std::abort(); }
  void* allocate(size_t) const override { std::abort(); }
  void deallocate(void*) const override { std::abort(); }
  void* scratchpad() const override { std::abort(); }
  unsigned* semaphore() const override { std::abort(); }
};

int main() {
  Eigen::ThreadPool pool(1);
  const Eigen::ThreadPoolDevice cpu(&pool, 7);
  const auto& cpu_view = reinterpret_cast<const tfa::eigen_layout::ThreadPoolDevice&>(cpu);

  const FakeStream stream;
  const Eigen::GpuDevice gpu(&stream);
  const auto& gpu_view = reinterpret_cast<const tfa::eigen_layout::GpuDevice&>(gpu);
  return !(cpu_view.threads == 7 && gpu_view.stream->stream() == stream.handle);
}
