#pragma once

#include "custom_ops/image/resampler/resampler_math.h"
#include "custom_ops/runtime/sampling/gpu.h"

namespace tfa {

template <typename Launcher, typename... Ts>
using ResamplerGpu = SamplerGpu<Launcher, PixelRule, Ts...>;

}  // namespace tfa
