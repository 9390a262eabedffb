// The checked sizes and options of a roi_align.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_geometry.h"

namespace tfa {

// The most samples along one side of a bin. A larger bin spreads that many more thinly.
constexpr int64_t kMostSamples = 1 << 24;

struct RoiOptions {
  float scale;
  int64_t ratio;  // Below 1 it adapts to each box.
  bool aligned;
};

// The elements of a crop are called bins.
struct RoiGeometry : CropGeometry {
  RoiOptions options;
};

inline RoiGeometry CheckRoi(const CropGeometry& crops, RoiOptions options) {
  Require(options.scale > 0 && std::isfinite(options.scale),
          "`spatial_scale` must be positive and finite, got ", options.scale, ".");
  Require(options.ratio <= kMostSamples, "`sampling_ratio` must be at most ", kMostSamples,
          ", got ", options.ratio, ".");
  return {crops, options};
}

}  // namespace tfa
