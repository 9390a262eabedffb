// Linux and macOS.
#ifndef _WIN32

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "custom_ops/runtime/core/platform.h"
#include "custom_ops/runtime/core/system.h"

namespace tfa::system {
namespace {

#ifdef __APPLE__
constexpr const char* kTensorFlow[] = {"@rpath/libtensorflow_framework.2.dylib",
                                       "@rpath/libtensorflow_cc.2.dylib"};
#else
constexpr const char* kTensorFlow[] = {"libtensorflow_framework.so.2", "libtensorflow_cc.so.2"};
#endif

}  // namespace

const char kThreadPoolDeviceAccessor[] =
    "_ZNK10tensorflow15OpKernelContext12eigen_deviceIN5Eigen16ThreadPoolDeviceEEERKT_v";

int64_t MemoryBytes() { return int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE); }

void* FindInTensorFlow(const char* symbol) {
  for (const char* name : kTensorFlow) {
    void* library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    void* address = dlsym(library, symbol);
    dlclose(library);
    if (address != nullptr) return address;
  }
  return nullptr;
}

}  // namespace tfa::system

#ifdef __APPLE__
// Mach-O cannot leave the weak functions of cuda/copy.h undefined. No CPU kernel calls them.
namespace tfa {
void CopyToHost(void*, const void*, size_t, void*) { std::abort(); }
void CopyOnDevice(void*, const void*, size_t, void*) { std::abort(); }
void FillOnDevice(void*, void*, int, size_t) { std::abort(); }
}  // namespace tfa
#endif

#endif
