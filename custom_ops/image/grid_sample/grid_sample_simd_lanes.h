// The second stage for a single channel, as in most volumes: there the points fill the vectors.
#pragma once

#include "custom_ops/image/grid_sample/grid_sample_simd_tile.h"

namespace tfa {
namespace {

inline bool FillsLanesWithPoints(const GridSampling& s) {
  return s.channels == 1 && s.volume_size() <= INT32_MAX;
}

// The points from `first` on, one in each lane.
template <int kAxes, int kTaps, typename P>
struct PointLanes {
  using V = Vec<P>;
  using Whole = Vec<int32_t, kLanes<P>>;

  const GridSampling& s;
  const Tile<P>& tile;
  int first;

  // Whether there is a point for each lane, and a pixel for each of their taps.
  TFA_INLINE bool AreWhole() const {
    int32_t traits = 0;
    for (int i = 0; i < kLanes<P>; ++i) traits |= tile.traits[first + i];
    return first + kLanes<P> <= tile.count && !(traits & kLacksATap);
  }

  // The weighted sum over the axes up to one, and its derivative along each of them.
  struct Sums {
    V value, slopes[kAxes];
  };

  template <int kAxis = kAxes - 1>
  TFA_INLINE Sums Blend(const P* pixels, Whole at = Whole{}) const {
    Sums sums = {};
    if constexpr (kAxis < 0) {
      for (int i = 0; i < kLanes<P>; ++i) sums.value[i] = pixels[static_cast<uint32_t>(at[i])];
    } else {
#pragma GCC unroll 4
      for (int k = 0; k < kTaps; ++k) {
        const Sums inner = Blend<kAxis - 1>(pixels, at + Offset(kAxis, k));
        sums.value += Weight(kAxis, k) * inner.value;
        sums.slopes[kAxis] += Load(tile.axes[kAxis].slope[k] + first) * inner.value;
        for (int a = 0; a < kAxis; ++a) sums.slopes[a] += Weight(kAxis, k) * inner.slopes[a];
      }
    }
    return sums;
  }

 private:
  TFA_INLINE V Weight(int axis, int k) const { return Load(tile.axes[axis].weight[k] + first); }
  TFA_INLINE Whole Offset(int axis, int k) const {
    const auto pixel = LoadRaw<Whole>(tile.axes[axis].pixel[k] + first);
    return axis == 0 ? pixel : pixel * static_cast<int32_t>(s.Stride(axis));
  }
};

}  // namespace
}  // namespace tfa
