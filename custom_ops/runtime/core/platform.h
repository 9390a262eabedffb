// What differs between compilers and C libraries.
#pragma once

#include <cstdint>
#include <cstring>

// Mark arithmetic that CPU loops and CUDA kernels share. The second is for a method that seldom
// runs, which nvcc would take long to inline.
#ifdef __CUDACC__
#define TFA_HOST_DEVICE __host__ __device__ __forceinline__
#define TFA_SELDOM __host__ __device__ __noinline__
#else
#define TFA_HOST_DEVICE inline __attribute__((always_inline))
#define TFA_SELDOM
#endif
#define TFA_INLINE inline __attribute__((always_inline))

// A name that starts with Tfa, as exports.lds requires.
#ifdef _WIN32
#define TFA_EXPORT __declspec(dllexport)
#else
#define TFA_EXPORT __attribute__((visibility("default")))
#endif

// Binds to the first version of the glibc functions that have a later one, so that a wheel built
// on a new system loads on an old one.
#if defined(__GLIBC__) && !defined(__CUDACC__)
#if defined(__x86_64__)
#define TFA_OLDEST(symbol) __asm__(".symver " #symbol "," #symbol "@GLIBC_2.2.5");
#elif defined(__aarch64__)
#define TFA_OLDEST(symbol) __asm__(".symver " #symbol "," #symbol "@GLIBC_2.17");
#endif
#endif
#ifdef TFA_OLDEST
// clang-format off
TFA_OLDEST(dlopen) TFA_OLDEST(dlsym) TFA_OLDEST(dlclose)
TFA_OLDEST(exp) TFA_OLDEST(exp2) TFA_OLDEST(log) TFA_OLDEST(log2) TFA_OLDEST(pow) TFA_OLDEST(fmod)
TFA_OLDEST(expf) TFA_OLDEST(exp2f) TFA_OLDEST(logf) TFA_OLDEST(log2f) TFA_OLDEST(powf)
TFA_OLDEST(fmodf) TFA_OLDEST(hypot) TFA_OLDEST(hypotf)
#endif

namespace tfa {
  // clang-format on

  template <typename To, typename From>
  TFA_HOST_DEVICE To BitCast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof(to));
    return to;
  }

}  // namespace tfa
