#include "custom_ops/runtime/core/threads.h"

#include <pthread.h>
#include <sched.h>

#include <atomic>

#include "custom_ops/runtime/core/errors.h"
#include "custom_ops/runtime/core/shape.h"

namespace tfa {
namespace {

// One loop in progress. A pool thread may start after the loop has ended, so the last user frees
// it. std::shared_ptr and std::condition_variable would each need a newer system library.
class Loop {
 public:
  Loop(int64_t total, int64_t block, const Threads::Body& body)
      : total_(total), block_(block), blocks_(CeilDiv(total, block)), body_(body), left_(blocks_) {}

  ~Loop() {
    pthread_cond_destroy(&finished_);
    pthread_mutex_destroy(&mutex_);
  }

  void Retain() { ++users_; }
  void Release() {
    if (--users_ == 0) delete this;
  }

  void Work() {
    for (int64_t index; (index = next_++) < blocks_;) {
      if (index < failed_block_) Run(index);
      if (--left_ == 0) {
        pthread_mutex_lock(&mutex_);
        pthread_cond_signal(&finished_);
        pthread_mutex_unlock(&mutex_);
      }
    }
  }

  Error Wait() {
    // The last blocks usually end sooner than a sleeping thread could be woken.
    for (int spins = 0; spins < 200 && left_ > 0; ++spins) sched_yield();
    pthread_mutex_lock(&mutex_);
    while (left_ > 0) pthread_cond_wait(&finished_, &mutex_);
    pthread_mutex_unlock(&mutex_);
    return std::move(error_);
  }

 private:
  void Run(int64_t index) {
    const int64_t begin = index * block_;
    Error error = Catch([&] { body_(begin, begin + std::min(block_, total_ - begin)); });
    if (error.code == Code::kOk) return;
    pthread_mutex_lock(&mutex_);
    if (index < failed_block_) {
      failed_block_ = index;
      error_ = std::move(error);
    }
    pthread_mutex_unlock(&mutex_);
  }

  const int64_t total_, block_, blocks_;
  const Threads::Body& body_;
  std::atomic<int64_t> next_{0}, left_, failed_block_{INT64_MAX};
  std::atomic<int> users_{1};
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t finished_ = PTHREAD_COND_INITIALIZER;
  Error error_;
};

}  // namespace

void Threads::For(int64_t total, int64_t block, const Body& body) const {
  block = std::max<int64_t>(1, std::min(block, total));
  const int64_t helpers = std::min<int64_t>(count_, CeilDiv(total, block)) - 1;
  if (helpers <= 0) {
    for (int64_t begin = 0; begin < total; begin += block)
      body(begin, std::min(begin + block, total));
    return;
  }
  Loop* loop = new Loop(total, block, body);
  for (int64_t i = 0; i < helpers; ++i) {
    loop->Retain();
    schedule_([loop] {
      loop->Work();
      loop->Release();
    });
  }
  // The caller works too, so the loop ends even if no pool thread comes, as after a fork.
  loop->Work();
  const Error error = loop->Wait();
  loop->Release();
  if (error.code != Code::kOk) throw error;
}

}  // namespace tfa
