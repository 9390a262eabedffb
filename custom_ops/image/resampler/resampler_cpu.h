#pragma once

#include "custom_ops/image/resampler/resampler_math.h"
#include "custom_ops/runtime/sampling/cpu.h"

namespace tfa {

template <Isa kIsa, typename... Ts>
using ResamplerCpu = SamplerCpu<kIsa, PixelRule, Ts...>;

}  // namespace tfa
