// The checked sizes of a deformable convolution's sampling.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

// Each list holds the value for the rows and that for the columns. With `same_padding`, the padding
// is TensorFlow's "SAME" instead of `padding`.
struct WindowSettings {
  Shape strides, dilations, padding;
  bool same_padding;
};

// How the window moves along one axis of the images.
struct WindowAxis {
  int64_t pixels, outputs, taps, stride, dilation, padding_before;

  // The pixel that a tap reads if its offset is zero.
  TFA_HOST_DEVICE int64_t Origin(int64_t output, int64_t tap) const {
    return output * stride + tap * dilation - padding_before;
  }
};

// A sample is one tap of one offset group at one output position, and has `depth` channels. Samples
// are numbered as the elements of the mask are.
struct DeformGeometry {
  int64_t batch, channels, groups, depth;
  WindowAxis y, x;

  TFA_HOST_DEVICE int64_t taps() const { return y.taps * x.taps; }
  TFA_HOST_DEVICE int64_t image_size() const { return y.pixels * x.pixels * channels; }
  int64_t positions() const { return batch * y.outputs * x.outputs; }
  int64_t samples() const { return positions() * groups * taps(); }
  Shape columns_shape() const { return {batch, y.outputs, x.outputs, y.taps, x.taps, channels}; }
};

inline void RequirePair(const Shape& values, int64_t least, const char* name) {
  Require(values.size() == 2 && std::min(values[0], values[1]) >= least &&
              std::max(values[0], values[1]) <= INT32_MAX,
          "`", name, "` must be two 32-bit integers of at least ", least, ", got ", values, ".");
}

inline WindowAxis CheckWindowAxis(const WindowSettings& settings, int axis, int64_t pixels,
                                  int64_t taps) {
  const int64_t stride = settings.strides[axis], dilation = settings.dilations[axis];
  const int64_t extent = (taps - 1) * dilation + 1;
  if (settings.same_padding) {
    const int64_t outputs = CeilDiv(pixels, stride);
    const int64_t padding = std::max<int64_t>(0, (outputs - 1) * stride + extent - pixels);
    return {pixels, outputs, taps, stride, dilation, padding / 2};
  }
  const int64_t padded = pixels + 2 * settings.padding[axis];
  Require(padded >= extent, "`images` must span the window's ", extent, " pixels, got ", padded,
          " with the padding.");
  return {pixels, (padded - extent) / stride + 1, taps, stride, dilation, settings.padding[axis]};
}

// `mask` is [batch, rows, columns, offset groups, window height, window width]. `offsets` has a
// further axis for (dy, dx).
inline DeformGeometry CheckDeform(const Shape& images, const Shape& offsets, const Shape& mask,
                                  const WindowSettings& settings) {
  RequirePair(settings.strides, 1, "strides");
  RequirePair(settings.dilations, 1, "dilations");
  RequirePair(settings.padding, 0, "padding");
  RequireRank(images, 4, "images");
  Require(std::max(images[1], images[2]) <= INT32_MAX && images[3] > 0,
          "`images` must have a channel, and sides below 2^31, got shape ", images, ".");
  RequireRank(offsets, 7, "offsets");
  const int64_t groups = offsets[3];
  Require(groups > 0 && images[3] % groups == 0, "The offset groups of `offsets` must divide the ",
          images[3], " channels, got ", groups, ".");
  Require(std::min(offsets[4], offsets[5]) > 0 && std::max(offsets[4], offsets[5]) <= INT32_MAX,
          "The window of `offsets` must have sides from 1 to 2^31 - 1, got shape ", offsets, ".");
  const DeformGeometry g{images[0],
                         images[3],
                         groups,
                         images[3] / groups,
                         CheckWindowAxis(settings, 0, images[1], offsets[4]),
                         CheckWindowAxis(settings, 1, images[2], offsets[5])};
  Shape expected{g.batch, g.y.outputs, g.x.outputs, groups, g.y.taps, g.x.taps, 2};
  RequireShape(offsets, expected, "offsets");
  expected.pop_back();
  RequireShape(mask, expected, "mask");
  ElementCount(images);
  ElementCount(g.columns_shape());
  return g;
}

}  // namespace tfa
