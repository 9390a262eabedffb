#include "custom_ops/runtime/hosts/threads/pool.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <ctime>
#include <thread>

#include "custom_ops/runtime/testing/testing.h"

namespace tfa {
namespace {

// Whether `count` threads were in one loop at the same time, and `holds` on each.
bool AllMeet(int count, const std::function<bool()>& holds = [] { return true; }) {
  std::atomic<int> arrived{0}, met{0};
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  PoolThreads(count).For(count, 1, [&](int64_t, int64_t) {
    ++arrived;
    while (arrived < count && std::chrono::steady_clock::now() < deadline) usleep(100);
    met += arrived == count && std::chrono::steady_clock::now() < deadline && holds();
  });
  return met == count;
}

TFA_TEST(GrowsToTheThreadsThatAreAskedFor) {
  for (const int count : {1, 2, 5, 3, 5}) TFA_EXPECT(AllMeet(count), count);
}

TFA_TEST(WorkersTakeTheCallersRounding) {
  for (const int mode : {FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    TFA_EXPECT(AllMeet(3, [mode] { return std::fegetround() == mode; }), mode);
  }
}

TFA_TEST(ServesManyCallersAtOnce) {
  std::atomic<int64_t> total{0};
  std::vector<std::thread> callers;
  for (int i = 0; i < 4; ++i) {
    callers.emplace_back([&] {
      for (int call = 0; call < 200; ++call)
        PoolThreads(3).For(100, 7, [&](int64_t begin, int64_t end) { total += end - begin; });
    });
  }
  for (std::thread& caller : callers) caller.join();
  TFA_EXPECT(total == 4 * 200 * 100);
}

TFA_TEST(AnIdlePoolSleeps) {
  TFA_EXPECT(AllMeet(4));
  usleep(200'000);
  const std::clock_t before = std::clock();
  usleep(300'000);
  TFA_EXPECT(std::clock() - before < CLOCKS_PER_SEC / 50);
}

// ThreadSanitizer refuses new threads after a fork.
#ifndef __SANITIZE_THREAD__
TFA_TEST(AForkedChildHasThreadsToo) {
  TFA_EXPECT(AllMeet(3));
  usleep(100'000);  // AddressSanitizer's allocator does not survive a fork while it is in use.
  const pid_t child = fork();
  if (child == 0) _exit(AllMeet(3) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  TFA_EXPECT(status == 0, status);
}
#endif

TFA_TEST(UsesThePoolThatItIsGivenAndDoesWithoutThreads) {
  static int refused = 0;
  Submit* const own = TfaThreadPool();
  TfaUseThreadPool([](int, void (*)(void*), void*) { return ++refused, false; });
  int64_t total = 0;
  PoolThreads(3).For(10, 1, [&](int64_t, int64_t) { ++total; });
  TfaUseThreadPool(own);
  TFA_EXPECT(refused == 2 && total == 10);
}

}  // namespace
}  // namespace tfa
