// A small harness for C++ tests, since the build downloads nothing.
#pragma once

#include <vector>

#include "custom_ops/runtime/core/numeric_types.h"
#include "custom_ops/runtime/core/shape.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"
#include "custom_ops/runtime/testing/host_launcher.h"

#define TFA_TEST(name)                                                   \
  static void name();                                                    \
  static const bool name##_added = ::tfa::testing::AddTest(#name, name); \
  static void name()

// Further arguments are printed on failure.
#define TFA_EXPECT(condition, ...)                                \
  do {                                                            \
    if (!(condition))                                             \
      ::tfa::Fail(::tfa::Code::kInternal, __FILE__ ":", __LINE__, \
                  ": " #condition " ", ##__VA_ARGS__);            \
  } while (false)

namespace tfa::testing {

bool AddTest(const char* name, void (*test)());

// Thrown to skip a test.
struct Skip {
  const char* reason;
};

// Within `tolerance`, relative above 1 and absolute below. NaN matches only NaN.
bool Near(double actual, double expected, double tolerance);

// The gap between 1 and the next T.
template <typename T>
constexpr double kEpsilon = std::is_same_v<T, Half>       ? 0x1p-10
                            : std::is_same_v<T, BFloat16> ? 0x1p-7
                                                          : std::numeric_limits<Wide<T>>::epsilon();

// Whether `body` throws InvalidArgument with `text` in its message.
bool Rejects(const std::function<void()>& body, const char* text);

// Real threads, started afresh for each loop.
Threads NewThreads(int count);

// Calls `visit` as WithIsa does, for every instruction set that this CPU runs.
template <typename Visit>
void ForEachIsa(Visit visit) {
  for (int isa = 0; isa <= static_cast<int>(BestIsa()); ++isa)
    WithIsa(static_cast<Isa>(isa), visit);
}

// Uniform in [low, high), and the same on every run of the test binary.
double Uniform(double low, double high);

template <typename T>
std::vector<T> Random(int64_t count, double low, double high) {
  std::vector<T> values(count);
  for (T& value : values) value = Narrow<T>(Uniform(low, high));
  return values;
}

}  // namespace tfa::testing
