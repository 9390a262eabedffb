#include "custom_ops/runtime/testing/testing.h"

#include <random>
#include <thread>

namespace tfa::testing {
namespace {

std::vector<std::pair<const char*, void (*)()>>& Tests() {
  static std::vector<std::pair<const char*, void (*)()>> tests;
  return tests;
}

std::vector<std::thread> started_threads;

}  // namespace

bool AddTest(const char* name, void (*test)()) {
  Tests().emplace_back(name, test);
  return true;
}

bool Near(double actual, double expected, double tolerance) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::isinf(expected)) return actual == expected;
  return std::abs(actual - expected) <= tolerance * std::max(1.0, std::abs(expected));
}

bool Rejects(const std::function<void()>& body, const char* text) {
  const Error error = Catch(body);
  return error.code == Code::kInvalidArgument && error.message.find(text) != std::string::npos;
}

Threads NewThreads(int count) {
  return {count, [](std::function<void()> task) {
            if (started_threads.size() >= 64) {
              for (std::thread& thread : started_threads) thread.join();
              started_threads.clear();
            }
            started_threads.emplace_back(std::move(task));
          }};
}

double Uniform(double low, double high) {
  static std::mt19937_64 bits;
  return low + (high - low) * (bits() >> 11) * 0x1p-53;
}

}  // namespace tfa::testing

int main() {
  using namespace tfa;
  int passed = 0, failed = 0, skipped = 0;
  for (const auto& [name, test] : testing::Tests()) {
    try {
      const Error error = Catch(test);
      const bool ok = error.code == Code::kOk;
      ++(ok ? passed : failed);
      std::printf("%s %s %s\n", ok ? "PASS" : "FAIL", name, error.message.c_str());
    } catch (const testing::Skip& skip) {
      ++skipped;
      std::printf("SKIP %s: %s\n", name, skip.reason);
    }
  }
  for (std::thread& thread : testing::started_threads) thread.join();
  std::printf("Instruction sets up to %s\n", Name(BestIsa()));
  std::printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
  return failed > 0 || testing::Tests().empty();
}
