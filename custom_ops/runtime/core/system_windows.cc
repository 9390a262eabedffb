#ifdef _WIN32

#include <windows.h>

#include <initializer_list>

#include "custom_ops/runtime/core/system.h"

namespace tfa::system {

const char kThreadPoolDeviceAccessor[] =
    "??$eigen_device@UThreadPoolDevice@Eigen@@@OpKernelContext@tensorflow@@"
    "QEBAAEBUThreadPoolDevice@Eigen@@XZ";

int64_t MemoryBytes() {
  MEMORYSTATUSEX status{sizeof(status)};
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

void* FindInTensorFlow(const char* symbol) {
  for (const char* name : {"_pywrap_tensorflow_common.dll", "_pywrap_tensorflow_internal.pyd"}) {
    const HMODULE library = GetModuleHandleA(name);
    if (const FARPROC address = library ? GetProcAddress(library, symbol) : nullptr)
      return reinterpret_cast<void*>(address);
  }
  return nullptr;
}

}  // namespace tfa::system

// A DLL's imports name their file, and TensorFlow's differs by version. So each function
// of the C API is a jump through a pointer, which is set before the ops register.
namespace {

bool has_c_api = true;

void* DoNothing() { return nullptr; }

}  // namespace

#define TFA_IMPORT(name)                                                      \
  extern "C" {                                                                \
  __attribute__((used)) void* to_##name = reinterpret_cast<void*>(DoNothing); \
  }                                                                           \
  __asm__(".text\n.globl " #name "\n" #name ": jmp *to_" #name "(%rip)");
#include "third_party/tensorflow/c_api_names.inc"
#undef TFA_IMPORT

// It binds all or none, since the ops go on to register even if the load is about to be refused.
__attribute__((constructor(101))) static void BindCApi() {
#define TFA_IMPORT(name) has_c_api &= tfa::system::FindInTensorFlow(#name) != nullptr;
#include "third_party/tensorflow/c_api_names.inc"
#undef TFA_IMPORT
  if (!has_c_api) return;
#define TFA_IMPORT(name) to_##name = tfa::system::FindInTensorFlow(#name);
#include "third_party/tensorflow/c_api_names.inc"
#undef TFA_IMPORT
}

extern "C" BOOL WINAPI DllMain(HINSTANCE, DWORD, LPVOID) { return has_c_api; }

#endif
