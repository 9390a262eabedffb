#include "custom_ops/runtime/hosts/threads/pool.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <deque>
#include <memory>

#ifdef TFA_OLDEST
TFA_OLDEST(pthread_create)
#endif

namespace tfa {
namespace {

// Never freed, since a kernel may run while the process ends.
class Pool {
 public:
  // A forked child has none of its parent's threads, and perhaps a locked mutex, so it starts anew.
  static Pool& OfThisProcess() {
    static std::atomic<Pool*> current{nullptr};
    Pool* pool = current;
    if (pool != nullptr && pool->process_ == getpid()) return *pool;
    auto fresh = std::make_unique<Pool>();
    return current.compare_exchange_strong(pool, fresh.get()) ? *fresh.release() : *pool;
  }

  bool Submit(int workers, void (*run)(void*), void* data) {
    pthread_mutex_lock(&mutex_);
    if (queued_ >= idle_ && workers_ < workers) StartWorker();
    const bool accepted = workers_ > 0;
    if (accepted) {
      tasks_.push_back({run, data});
      ++queued_;
    }
    const bool must_wake = queued_ > idle_ - asleep_ && asleep_ > 0;
    pthread_mutex_unlock(&mutex_);
    if (must_wake) pthread_cond_signal(&has_task_);
    return accepted;
  }

 private:
  struct Task {
    void (*run)(void*);
    void* data;
  };

  void StartWorker() {
    pthread_attr_t detached;
    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    const auto work = [](void* pool) -> void* { static_cast<Pool*>(pool)->Work(); };
    pthread_t thread;
    if (pthread_create(&thread, &detached, work, this) == 0) ++workers_, ++idle_;
    pthread_attr_destroy(&detached);
  }

  [[noreturn]] void Work() {
    for (;;) {
      const Task task = Take();
      task.run(task.data);
      ++idle_;
    }
  }

  Task Take() {
    // A kernel's next loop, or the next call, often comes sooner than a sleeper could be woken.
    for (int spins = 0; spins < kSpins && queued_ == 0; ++spins) sched_yield();
    pthread_mutex_lock(&mutex_);
    ++asleep_;
    while (tasks_.empty()) pthread_cond_wait(&has_task_, &mutex_);
    const Task task = tasks_.front();
    tasks_.pop_front();
    --asleep_, --queued_, --idle_;
    pthread_mutex_unlock(&mutex_);
    return task;
  }

  static constexpr int kSpins = 400;

  const pid_t process_ = getpid();
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t has_task_ = PTHREAD_COND_INITIALIZER;
  std::deque<Task> tasks_;
  int workers_ = 0, asleep_ = 0;
  // The idle workers are those that spin and those that sleep.
  std::atomic<int> idle_{0}, queued_{0};
};

bool SubmitToOwnPool(int workers, void (*run)(void*), void* data) {
  return Pool::OfThisProcess().Submit(workers, run, data);
}

std::atomic<Submit*> submit_to_pool{SubmitToOwnPool};

struct Job {
  std::function<void()> body;
  // TensorFlow's threads flush subnormals. Results must not depend on who takes a block.
  std::fenv_t mode;

  static void RunAndDelete(void* data) {
    const std::unique_ptr<Job> job(static_cast<Job*>(data));
    std::fesetenv(&job->mode);
    job->body();
  }
};

}  // namespace

Threads PoolThreads(int count) {
  return {count, [count](std::function<void()> body) {
            Job* job = new Job{std::move(body), {}};
            std::fegetenv(&job->mode);
            if (!submit_to_pool.load()(count - 1, Job::RunAndDelete, job)) Job::RunAndDelete(job);
          }};
}

Submit* TfaThreadPool() { return submit_to_pool; }

void TfaUseThreadPool(Submit* submit) { submit_to_pool = submit; }

}  // namespace tfa
