// The CUDA calls that a host needs, for code that nvcc does not compile.
#pragma once

#include <cstddef>

namespace tfa {

// Waits for all earlier work on the stream. Weak, since only the CUDA libraries have it.
__attribute__((weak, visibility("hidden"))) void CopyToHost(void* stream, const void* from,
                                                            size_t bytes, void* to);

// Does not wait.
__attribute__((weak, visibility("hidden"))) void CopyOnDevice(void* stream, const void* from,
                                                              size_t bytes, void* to);

// Comes after all earlier work on the stream. It serves a call that has failed, so it cannot throw.
__attribute__((weak, visibility("hidden"))) void FillOnDevice(void* stream, void* data, int byte,
                                                              size_t bytes);

}  // namespace tfa
