#include "custom_ops/image/resampler/resampler_cpu.h"
#include "custom_ops/runtime/sampling/simd_loops.h"

namespace tfa {

template struct SamplerCpu<kThisIsa, PixelRule, Half, Half>;
template struct SamplerCpu<kThisIsa, PixelRule, Half, float>;
template struct SamplerCpu<kThisIsa, PixelRule, BFloat16, BFloat16>;
template struct SamplerCpu<kThisIsa, PixelRule, BFloat16, float>;
template struct SamplerCpu<kThisIsa, PixelRule, float, float>;
template struct SamplerCpu<kThisIsa, PixelRule, double, double>;
template void SamplerCpu<kThisIsa, PixelRule, uint8_t, float>::Forward(const Sampling&,
                                                                       const uint8_t*, const float*,
                                                                       Fill<uint8_t>,
                                                                       uint8_t*) const;
template void SamplerCpu<kThisIsa, PixelRule, int32_t, float>::Forward(const Sampling&,
                                                                       const int32_t*, const float*,
                                                                       Fill<int32_t>,
                                                                       int32_t*) const;
template void SamplerCpu<kThisIsa, PixelRule, int64_t, float>::Forward(const Sampling&,
                                                                       const int64_t*, const float*,
                                                                       Fill<int64_t>,
                                                                       int64_t*) const;

}  // namespace tfa
