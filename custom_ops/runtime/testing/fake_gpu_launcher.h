// CudaLauncher for the fake GPU of tools/gpu/fake, whose memory only a launcher can reach.
#pragma once

#include <dlfcn.h>

#include <cstdlib>

#include "custom_ops/runtime/core/context.h"
#include "custom_ops/runtime/testing/host_launcher.h"

namespace tfa {

class CudaLauncher {
 public:
  explicit CudaLauncher(Context& context) : context_(&context) {}

  template <typename Step>
  void ForEach(int64_t count, const Step& step) const {
    OnDevice()->ForEach(count, step);
  }

  template <typename Step>
  void ForEachTeam(int64_t count, int64_t width, const Step& step) const {
    OnDevice()->ForEachTeam(count, width, step);
  }

  template <typename T>
  T* Scratch(int64_t count) const {
    return context_->Scratch<T>(count);
  }

  template <typename T>
  void Zero(T* data, int64_t count) const {
    OnDevice()->Zero(data, count);
  }

  int SortPairs(uint32_t* keys[2], uint32_t* values[2], uint32_t count, int bits) const {
    return OnDevice()->SortPairs(keys, values, count, bits);
  }

  template <typename T>
  T Read(const T* data) const {
    OfPlugin<void()>("CountWaitOfFakeGpu")();
    return OnDevice()->Read(data);
  }

 private:
  template <typename Function>
  static Function* OfPlugin(const char* name) {
    static void* const plugin = dlopen(getenv("TF_PLUGGABLE_DEVICE_LIBRARY_PATH"), RTLD_LAZY);
    return reinterpret_cast<Function*>(dlsym(plugin, name));
  }

  // The device's memory is open for as long as one of these lives.
  struct OnDevice {
    OnDevice() { AddUsers(1); }
    ~OnDevice() { AddUsers(-1); }
    const testing::HostLauncher* operator->() const { return &launcher; }

    static void AddUsers(int count) { OfPlugin<void(int)>("AddUsersOfFakeGpu")(count); }

    testing::HostLauncher launcher;
  };

  Context* context_;
};

}  // namespace tfa
