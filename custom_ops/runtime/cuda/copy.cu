#include "custom_ops/runtime/cuda/launcher.h"

namespace tfa {

void CopyToHost(void* stream, const void* from, size_t bytes, void* to) {
  const auto typed = static_cast<cudaStream_t>(stream);
  CheckCuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, typed));
  CheckCuda(cudaStreamSynchronize(typed));
}

void CopyOnDevice(void* stream, const void* from, size_t bytes, void* to) {
  CheckCuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice,
                            static_cast<cudaStream_t>(stream)));
}

void FillOnDevice(void* stream, void* data, int byte, size_t bytes) {
  cudaMemsetAsync(data, byte, bytes, static_cast<cudaStream_t>(stream));
}

}  // namespace tfa
