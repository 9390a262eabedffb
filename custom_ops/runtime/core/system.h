// What the runtime asks of the operating system. system_posix.cc and system_windows.cc answer.
#pragma once

#include <cstdint>

namespace tfa::system {

int64_t MemoryBytes();

// The address of a function in the libraries of the TensorFlow that is loaded, or null.
void* FindInTensorFlow(const char* symbol);

// The linker's name for OpKernelContext::eigen_device<Eigen::ThreadPoolDevice>.
extern const char kThreadPoolDeviceAccessor[];

}  // namespace tfa::system
