// Runs the steps of a GPU algorithm. Written against a launcher, with each step a functor of one
// index, the same algorithm also runs on the host: see HostLauncher in host_launcher.h.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <functional>

#include "custom_ops/runtime/core/shape.h"
#include "custom_ops/runtime/cuda/copy.h"

namespace tfa {

inline void CheckCuda(cudaError_t result) {
  if (result != cudaSuccess) Fail(Code::kInternal, "CUDA: ", cudaGetErrorString(result));
}

template <typename Step>
__global__ void RunStep(int64_t count, Step step) {
  const int64_t stride = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) step(i);
}

// The threads of one block, which take turns at the indices of each loop.
struct CudaTeam {
  // Calls `visit(i)` for each i below `count`. All threads must come here, and all wait at the end.
  template <typename Visit>
  TFA_HOST_DEVICE void ForEach(int64_t count, const Visit& visit) const {
#ifdef __CUDA_ARCH__
    for (int64_t i = threadIdx.x; i < count; i += blockDim.x) visit(i);
    __syncthreads();
#endif
  }
};

template <typename Step>
__global__ void RunTeams(int64_t count, Step step) {
  for (int64_t i = blockIdx.x; i < count; i += gridDim.x) step(i, CudaTeam{});
}

class CudaLauncher {
 public:
  // Takes a kernel's Context, or anything else with its stream() and Scratch().
  template <typename Owner>
  explicit CudaLauncher(Owner& owner)
      : stream_(static_cast<cudaStream_t>(owner.stream())),
        allocate_(
            [&owner](int64_t bytes) -> void* { return owner.template Scratch<char>(bytes); }) {}

  // Calls `step(i)` for each i below `count`, in no particular order, after all earlier steps.
  template <typename Step>
  void ForEach(int64_t count, const Step& step) const {
    if (count == 0) return;
    constexpr int kThreads = 256;
    const unsigned blocks = std::min<int64_t>(CeilDiv(count, kThreads), 1 << 20);
    RunStep<<<blocks, kThreads, 0, stream_>>>(count, step);
    CheckCuda(cudaGetLastError());
  }

  // The same, but calls `step(i, team)` on a team that suits loops of about `width` indices.
  template <typename Step>
  void ForEachTeam(int64_t count, int64_t width, const Step& step) const {
    if (count == 0) return;
    const unsigned threads = std::clamp<int64_t>(CeilDiv(width, 32), 1, 8) * 32;
    RunTeams<<<std::min<int64_t>(count, 1 << 20), threads, 0, stream_>>>(count, step);
    CheckCuda(cudaGetLastError());
  }

  template <typename T>
  T* Scratch(int64_t count) const {
    return static_cast<T*>(allocate_(ElementCount({count, sizeof(T)})));
  }

  template <typename T>
  void Zero(T* data, int64_t count) const {
    if (count > 0) CheckCuda(cudaMemsetAsync(data, 0, count * sizeof(T), stream_));
  }

  // Sorts the pairs in the first buffers, stably, by the low `bits` of their keys. Returns which
  // buffers hold the result.
  int SortPairs(uint32_t* keys[2], uint32_t* values[2], uint32_t count, int bits) const;

  // Waits for all earlier steps.
  template <typename T>
  T Read(const T* data) const {
    T value;
    CopyToHost(stream_, data, sizeof(T), &value);
    return value;
  }

 private:
  cudaStream_t stream_;
  std::function<void*(int64_t)> allocate_;
};

}  // namespace tfa
