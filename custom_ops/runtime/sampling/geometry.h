// What a call samples and how, for forward and gradient, CPU and GPU.
#pragma once

#include <type_traits>

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

// What the tensor of coordinates holds.
enum class Layout {
  kXy,          // (x, y) or (x, y, z) for each point.
  kIj,          // (y, x) for each point.
  kFlow,        // For each pixel, the (y, x) to subtract from its own.
  kProjective,  // Eight numbers that map every output pixel to a point.
};

// What lies beyond the image. With kWrapUnblended, as in models stored with 1.0, a point between
// two copies of the image takes the farther copy's edge.
enum class Border { kConstant, kEdge, kReflect, kWrap, kWrapUnblended };

// An image may be a volume. Axis 0 is x.
struct Sampling {
  int64_t batch, height, width, channels;
  int64_t points;       // Per image.
  int64_t columns = 1;  // Of the grid of points, for a flow, a transform or a volume.
  int64_t rows = 1;     // Of each plane of a volume's grid.
  int64_t depth = 1;
  int axes = 2;
  int taps = 2;  // Along each axis: 1 is nearest, 2 linear and 4 cubic.
  Layout layout = Layout::kXy;
  Border border = Border::kConstant;
  bool align_corners = false;  // Whether an image ends at the centres of its outermost pixels.
  bool shared = false;         // Whether all images take the same coordinates.

  TFA_HOST_DEVICE int64_t Side(int axis) const {
    return axis == 0 ? width : axis == 1 ? height : depth;
  }
  // In pixels.
  TFA_HOST_DEVICE int64_t Stride(int axis) const {
    return axis == 0 ? 1 : axis == 1 ? width : height * width;
  }
  TFA_HOST_DEVICE int64_t pixels() const { return depth * height * width; }
  TFA_HOST_DEVICE int64_t image_size() const { return pixels() * channels; }
  TFA_HOST_DEVICE int64_t output_size() const { return batch * points * channels; }

  // How many images take each set of coordinates, and how many sets there are.
  TFA_HOST_DEVICE int64_t images_per_set() const { return shared ? batch : 1; }
  TFA_HOST_DEVICE int64_t sets() const { return shared ? 1 : batch; }
  TFA_HOST_DEVICE int64_t CoordinatesOf(int64_t image) const {
    return shared ? 0 : image * (layout == Layout::kProjective ? 8 : points * axes);
  }
  // Where a point's coordinate along `axis` stands among its others.
  TFA_HOST_DEVICE int Slot(int axis) const { return layout == Layout::kXy ? axis : 1 - axis; }
};

// Calls `visit(axes, taps)` with both as constants, if the rule has such kernels for pixels of T.
template <typename Rule, typename T, typename Visit>
void WithStencil(const Sampling& s, const Visit& visit) {
  using std::integral_constant;
  const auto offer = [&](auto axes, auto taps) {
    if constexpr (Rule::template Serves<T>(decltype(axes)::value, decltype(taps)::value)) {
      if (s.axes == axes && s.taps == taps) visit(axes, taps);
    }
  };
  const auto offer_all_taps = [&](auto axes) {
    offer(axes, integral_constant<int, 1>{});
    offer(axes, integral_constant<int, 2>{});
    offer(axes, integral_constant<int, 4>{});
  };
  offer_all_taps(integral_constant<int, 2>{});
  offer_all_taps(integral_constant<int, 3>{});
}

// The colour of what lies beyond the image: one value, one per channel, or none for zero.
template <typename T>
struct Fill {
  const T* values = nullptr;
  int64_t count = 0;

  TFA_HOST_DEVICE T operator[](int64_t channel) const {
    return count == 0 ? T{} : values[count == 1 ? 0 : channel];
  }
};

}  // namespace tfa
