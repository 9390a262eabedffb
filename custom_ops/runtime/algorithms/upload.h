// Takes a few values from the host to a GPU as the arguments of a step, which needs no wait.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/core/platform.h"

namespace tfa {

template <typename T>
struct UploadStep {
  // A launch takes 4 KiB of arguments at most.
  static constexpr int64_t kMost = 1024 / sizeof(T);

  T* to;
  T values[kMost];

  TFA_HOST_DEVICE void operator()(int64_t i) const { to[i] = values[i]; }
};

template <typename Launcher, typename T>
const T* UploadToDevice(const Launcher& launcher, const T* values, int64_t size) {
  const int64_t most = UploadStep<T>::kMost;
  T* copy = launcher.template Scratch<T>(size);
  for (int64_t first = 0; first < size; first += most) {
    const int64_t count = std::min(most, size - first);
    UploadStep<T> step{copy + first, {}};
    std::copy_n(values + first, count, step.values);
    launcher.ForEach(count, step);
  }
  return copy;
}

}  // namespace tfa
