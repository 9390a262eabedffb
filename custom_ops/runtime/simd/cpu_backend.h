// Runs a kernel on the CPU. With GpuBackend it lets a kernel be written once: an op gives its
// algorithms as two class templates with the same methods, and the kernel calls them through Run.
#pragma once

#include <atomic>

#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/core/library.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

// Loops<isa, types...> is an aggregate that holds Threads.
template <template <Isa, typename...> class Loops>
struct CpuBackend {
  using ForGradient = CpuBackend;
  static constexpr Device kDevice = Device::kCpu;

  Context& context;

  // Calls `visit` with the algorithms for the given types.
  template <typename... Ts, typename Visit>
  void Run(const Visit& visit) const {
    WithIsa(ActiveIsa(), [&](auto isa) { visit(Loops<isa, Ts...>{context.threads()}); });
  }

  template <typename Values, typename Test>
  auto Find(const Values& values, int64_t count, const Test& test) const {
    // Usually none passes, and a loop without an exit finds that out several times faster.
    std::atomic<bool> any{false};
    context.threads().For(count, 1 << 16, [&](int64_t begin, int64_t end) {
      bool here = false;
      for (int64_t i = begin; i < end; ++i) here |= test(values[i]);
      if (here) any = true;
    });
    return FindOnHost(values, any ? count : 0, test);
  }

  // Calls `step(i)` for each i below `count`, in no particular order.
  template <typename Step>
  void ForEach(int64_t count, const Step& step) const {
    context.threads().For(count, 1 << 14, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) step(i);
    });
  }

  // Where the algorithms can read `values`, for as long as those last.
  template <typename T>
  const T* Upload(const T* values, int64_t) const {
    return values;
  }

  template <typename T>
  void Zero(T* data, int64_t count) const {
    context.threads().For(count, 1 << 18, [=](int64_t begin, int64_t end) {
      std::fill(data + begin, data + end, T{});
    });
  }

  // Here bad input has given an error already.
  template <typename T>
  void SpoilIfBad(T*, int64_t) const {}
};

}  // namespace tfa
