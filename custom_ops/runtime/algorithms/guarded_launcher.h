// Checks input on a GPU without a wait. The verdict stays on the device, where it stops every later
// step and turns the results into NaN.
#pragma once

#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

template <typename Step>
struct GuardedStep {
  const int32_t* is_bad;
  Step step;

  template <typename... Team>
  TFA_HOST_DEVICE void operator()(int64_t i, const Team&... team) const {
    if (!*is_bad) step(i, team...);
  }
};

// Every kLanes-th element, so that good input costs one small launch.
template <typename T>
struct SpoilStep {
  static constexpr int64_t kLanes = 1024;

  const int32_t* is_bad;
  T* data;
  int64_t count;

  TFA_HOST_DEVICE void operator()(int64_t lane) const {
    if (!*is_bad) return;
    for (int64_t i = lane; i < count; i += kLanes)
      data[i] = Narrow<T>(std::numeric_limits<Wide<T>>::quiet_NaN());
  }
};

// After bad input SortPairs still runs, on rubbish, which it only moves about.
template <typename Launcher>
class GuardedLauncher : public Launcher {
 public:
  explicit GuardedLauncher(Launcher launcher)
      : Launcher(std::move(launcher)), is_bad_(Launcher::template Scratch<int32_t>(1)) {
    Launcher::Zero(is_bad_, 1);
  }

  // The input is bad if any of the values passes.
  template <typename Values, typename Test>
  void Check(Values values, int64_t count, const Test& test) const {
    Launcher::ForEach(count, FlagAnyStep<Values, Test>{values, test, is_bad_});
  }

  template <typename Step>
  void ForEach(int64_t count, const Step& step) const {
    Launcher::ForEach(count, GuardedStep<Step>{is_bad_, step});
  }

  template <typename Step>
  void ForEachTeam(int64_t count, int64_t width, const Step& step) const {
    Launcher::ForEachTeam(count, width, GuardedStep<Step>{is_bad_, step});
  }

  // Integers become zero, so that an index stays one.
  template <typename T>
  void SpoilIfBad(T* data, int64_t count) const {
    Launcher::ForEach(std::min(count, SpoilStep<T>::kLanes), SpoilStep<T>{is_bad_, data, count});
  }

  template <typename T>
  T Read(const T*) const = delete;

 private:
  int32_t* is_bad_;
};

}  // namespace tfa
