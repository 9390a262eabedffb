// Lets one check serve both devices.
#pragma once

#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {

// Has the methods of Gpu, and the Find of a backend.
struct HostMemory : HostLauncher {
  template <typename T>
  T* Upload(const std::vector<T>& values) const {
    T* data = Scratch<T>(values.size());
    std::copy(values.begin(), values.end(), data);
    return data;
  }

  template <typename T>
  std::vector<T> Download(const T* data, int64_t count) const {
    return {data, data + count};
  }

  template <typename Values, typename Test>
  auto Find(const Values& values, int64_t count, const Test& test) const {
    return FindOnHost(values, count, test);
  }
};

// Within the rounding of T, and `slack` roundings of the type that T is computed in.
template <typename T>
void ExpectNear(const std::vector<T>& actual, const std::vector<double>& expected, double slack,
                const char* name) {
  TFA_EXPECT(actual.size() == expected.size(), name);
  const double tolerance = kEpsilon<T> + slack * kEpsilon<Wide<T>>;
  for (size_t i = 0; i < actual.size(); ++i) {
    TFA_EXPECT(Near(Widen(actual[i]), expected[i], tolerance), name, "[", i, "] is ",
               Widen(actual[i]), ", not ", expected[i]);
  }
}

}  // namespace tfa::testing
