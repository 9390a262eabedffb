#include "custom_ops/image/grid_sample/grid_sample_cpu.h"
#include "custom_ops/runtime/sampling/simd_loops.h"

namespace tfa {

template struct SamplerCpu<kThisIsa, GridRule, float, float>;
template struct SamplerCpu<kThisIsa, GridRule, double, double>;
template void SamplerCpu<kThisIsa, GridRule, uint8_t, float>::Forward(const Sampling&,
                                                                      const uint8_t*, const float*,
                                                                      Fill<uint8_t>,
                                                                      uint8_t*) const;

}  // namespace tfa
