// Runs a kernel on a GPU. It has the methods of CpuBackend.
#pragma once

#include "custom_ops/runtime/algorithms/guarded_launcher.h"
#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/algorithms/upload.h"
#include "custom_ops/runtime/core/library.h"

// The tests also build every GPU kernel without nvcc, for a fake GPU.
#ifdef __CUDACC__
#include "custom_ops/runtime/cuda/launcher.h"
#else
#include "custom_ops/runtime/testing/fake_gpu_launcher.h"
#endif

namespace tfa {

// For a gradient that checks the values of its input. It never waits, so Find finds nothing: what
// it would have found stops all later steps, and SpoilIfBad must follow for each output.
template <template <typename, typename...> class Steps>
struct GpuGradientBackend {
  static constexpr Device kDevice = Device::kGpu;

  Context& context;
  GuardedLauncher<CudaLauncher> launcher{CudaLauncher(context)};

  template <typename... Ts, typename Visit>
  void Run(const Visit& visit) const {
    visit(Steps<GuardedLauncher<CudaLauncher>, Ts...>{launcher});
  }

  template <typename Values, typename Test>
  std::optional<Found<ValueOf<Values>>> Find(const Values& values, int64_t count,
                                             const Test& test) const {
    launcher.Check(values, count, test);
    return std::nullopt;
  }

  template <typename Step>
  void ForEach(int64_t count, const Step& step) const {
    launcher.ForEach(count, step);
  }

  template <typename T>
  void SpoilIfBad(T* data, int64_t count) const {
    launcher.SpoilIfBad(data, count);
  }

  template <typename T>
  void Zero(T* data, int64_t count) const {
    launcher.Zero(data, count);
  }
};

// Steps<Launcher, types...> is an aggregate that holds a launcher.
template <template <typename, typename...> class Steps>
struct GpuBackend {
  using ForGradient = GpuGradientBackend<Steps>;
  static constexpr Device kDevice = Device::kGpu;

  Context& context;

  template <typename... Ts, typename Visit>
  void Run(const Visit& visit) const {
    visit(Steps<CudaLauncher, Ts...>{CudaLauncher(context)});
  }

  template <typename Values, typename Test>
  auto Find(const Values& values, int64_t count, const Test& test) const {
    return FindOnDevice(CudaLauncher(context), values, count, test);
  }

  template <typename Step>
  void ForEach(int64_t count, const Step& step) const {
    CudaLauncher(context).ForEach(count, step);
  }

  template <typename T>
  const T* Upload(const T* values, int64_t count) const {
    return UploadToDevice(CudaLauncher(context), values, count);
  }

  template <typename T>
  void Zero(T* data, int64_t count) const {
    CudaLauncher(context).Zero(data, count);
  }
};

}  // namespace tfa
