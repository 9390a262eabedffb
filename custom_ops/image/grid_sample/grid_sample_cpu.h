#pragma once

#include "custom_ops/image/grid_sample/grid_sample_math.h"
#include "custom_ops/runtime/sampling/cpu.h"

namespace tfa {

template <Isa kIsa, typename... Ts>
using GridSampleCpu = SamplerCpu<kIsa, GridRule, Ts...>;

}  // namespace tfa
