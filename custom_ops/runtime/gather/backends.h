// What lets a kernel be written once for both devices. An op gives its algorithms as a class
// template for each: CpuLoops<Isa, T> holds Threads, and GpuSteps<Launcher, T> a launcher.
#pragma once

#include "custom_ops/runtime/gather/search.h"
#include "custom_ops/runtime/isa.h"
#include "custom_ops/runtime/kernel.h"

#ifdef __CUDACC__
#include "custom_ops/runtime/cuda_launcher.h"
#endif

namespace tfa {

template <template <Isa, typename> class CpuLoops>
struct CpuBackend {
  static constexpr Device kDevice = Device::kCpu;

  Context& context;

  // Calls `visit` with the algorithms for T.
  template <typename T, typename Visit>
  void Run(const Visit& visit) const {
    WithIsa(ActiveIsa(), [&](auto isa) { visit(CpuLoops<isa, T>{context.threads()}); });
  }

  template <typename T, typename Test>
  auto Find(const T* values, int64_t count, const Test& test) const {
    return FindOnHost(values, count, test);
  }

  template <typename T>
  void Zero(T* data, int64_t count) const {
    context.threads().For(count, 1 << 18, [=](int64_t begin, int64_t end) {
      std::fill(data + begin, data + end, T{});
    });
  }
};

#ifdef __CUDACC__
template <template <typename, typename> class GpuSteps>
struct GpuBackend {
  static constexpr Device kDevice = Device::kGpu;

  Context& context;

  template <typename T, typename Visit>
  void Run(const Visit& visit) const {
    visit(GpuSteps<CudaLauncher, T>{CudaLauncher(context)});
  }

  template <typename T, typename Test>
  auto Find(const T* values, int64_t count, const Test& test) const {
    return FindOnDevice(CudaLauncher(context), values, count, test);
  }

  template <typename T>
  void Zero(T* data, int64_t count) const {
    CudaLauncher(context).Zero(data, count);
  }
};
#endif

}  // namespace tfa
