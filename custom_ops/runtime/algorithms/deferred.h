// Lets the steps of a GPU depend on small inputs that stay on the device, which spares a wait.
#pragma once

#include "custom_ops/runtime/core/platform.h"

namespace tfa {

// A value, or its address on the device that runs the steps. Only that device may convert it.
template <typename T>
class Deferred {
 public:
  Deferred(T value) : value_(value) {}
  explicit Deferred(const T* address) : address_(address) {}

  TFA_HOST_DEVICE operator T() const { return address_ ? *address_ : value_; }

 private:
  T value_{};
  const T* address_ = nullptr;
};

template <typename Make, typename Step>
struct MakeStep {
  Make make;
  Step* made;

  TFA_HOST_DEVICE void operator()(int64_t) const { *made = make(); }
};

template <typename Step>
struct MadeStep {
  const Step* made;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const Step step = *made;
    step(i);
  }
};

// ForEach of the step that `make()` returns on the device.
template <typename Launcher, typename Make>
void ForEachDeferred(const Launcher& launcher, int64_t count, const Make& make) {
  using Step = decltype(make());
  Step* made = launcher.template Scratch<Step>(1);
  launcher.ForEach(1, MakeStep<Make, Step>{make, made});
  launcher.ForEach(count, MadeStep<Step>{made});
}

}  // namespace tfa
