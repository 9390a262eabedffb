#pragma once

#include "custom_ops/image/grid_sample/grid_sample_math.h"
#include "custom_ops/runtime/sampling/gpu.h"

namespace tfa {

template <typename Launcher, typename... Ts>
using GridSampleGpu = SamplerGpu<Launcher, GridRule, Ts...>;

}  // namespace tfa
