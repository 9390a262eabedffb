#include "custom_ops/runtime/simd/isa.h"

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
  __builtin_cpu_init();
  // Every CPU with these has F16C and BMI too.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
#ifdef TFA_EMULATE_AVX512
    return Isa::kAvx512;
#endif
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return avx512 ? Isa::kAvx512 : Isa::kAvx2;
  }
#endif
  return Isa::kBaseline;
}

Isa ActiveIsa() {
  static const Isa isa = std::min(BestIsa(), HighestAllowed());
  return isa;
}

}  // namespace tfa
