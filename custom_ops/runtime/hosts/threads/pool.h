// The threads that CPU kernels run on under either host.
//
// TensorFlow's pool takes a std::function, whose layout depends on its C++ library. pthreadpool
// serves one caller at a time, and neither it nor OpenMP survives a fork.
#pragma once

#include "custom_ops/runtime/core/threads.h"

namespace tfa {

// The caller and `count - 1` threads of the pool, which take its floating-point mode.
Threads PoolThreads(int count);

// Has a thread call `run(data)`, in a pool that grows to `workers`. False if none could be started.
using Submit = bool(int workers, void (*run)(void*), void* data);

// Each library has this code. The loader gives them all the first one's pool.
extern "C" TFA_EXPORT Submit* TfaThreadPool();
extern "C" TFA_EXPORT void TfaUseThreadPool(Submit* submit);

}  // namespace tfa
