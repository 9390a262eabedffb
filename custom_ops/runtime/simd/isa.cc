#include "custom_ops/runtime/simd/isa.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif
#include <strings.h>

#include <algorithm>
#include <cstdlib>

#include "custom_ops/runtime/core/errors.h"

namespace tfa {
namespace {

Isa HighestAllowed() {
  const char* limit = std::getenv("TF_ADDONS_MAX_ISA");
  if (limit == nullptr || *limit == '\0') return Isa::kAvx512;
  for (const Isa isa : {Isa::kBaseline, Isa::kAvx2, Isa::kAvx512}) {
    if (strcasecmp(limit, Name(isa)) == 0) return isa;
  }
  Fail(Code::kInvalidArgument, "TF_ADDONS_MAX_ISA must be baseline, avx2 or avx512, got '", limit,
       "'.");
}

}  // namespace

const char* Name(Isa isa) {
  return isa == Isa::kAvx512 ? "avx512" : isa == Isa::kAvx2 ? "avx2" : "baseline";
}

Isa BestIsa() {
#ifdef __x86_64__
  // __builtin_cpu_supports is a stub in some toolchains.
  unsigned a, b, c, d;
  const auto all = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  if (!__get_cpuid(1, &a, &b, &c, &d) || !all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C))
    return Isa::kBaseline;
  // The registers that the system saves for each thread.
  constexpr unsigned kYmm = 0x06, kZmm = 0xe6;
  unsigned saved;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (__get_cpuid_count(7, 0, &a, &b, &c, &d) && all(saved, kYmm) &&
      all(b, bit_AVX2 | bit_BMI | bit_BMI2)) {
#ifdef TFA_EMULATE_AVX512
    return Isa::kAvx512;
#endif
    const unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
    return all(saved, kZmm) && all(b, avx512) ? Isa::kAvx512 : Isa::kAvx2;
  }
#endif
  return Isa::kBaseline;
}

Isa ActiveIsa() {
  static const Isa isa = std::min(BestIsa(), HighestAllowed());
  return isa;
}

}  // namespace tfa
