// A library of its own, built like the CUDA kernels, that tells whether those can run.
#include <cuda_runtime.h>

#include "custom_ops/runtime/core/errors.h"

namespace tfa {
namespace {

__global__ void Nothing() {}

}  // namespace

// Null if they can run on this GPU, and otherwise the cause, which lasts until the next call.
// It changes the calling thread's current device, so it is called on a thread of its own.
extern "C" TFA_EXPORT const char* TfaProbeCuda(int ordinal) {
  cudaFuncAttributes attributes;
  cudaError_t result = cudaSetDevice(ordinal);
  if (result == cudaSuccess) result = cudaFuncGetAttributes(&attributes, Nothing);
  if (result == cudaSuccess) return nullptr;
  std::vector<int> architectures = {__CUDA_ARCH_LIST__};
  for (int& architecture : architectures) architecture /= 10;
  static std::string cause;
  cause = Text(cudaGetErrorString(result), " (built with CUDA ", CUDART_VERSION / 1000, ".",
               CUDART_VERSION % 1000 / 10, " for the architectures ", architectures, ")");
  return cause.c_str();
}

}  // namespace tfa
