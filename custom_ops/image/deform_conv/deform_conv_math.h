// From offsets to pixels and weights, on either device.
#pragma once

#include "custom_ops/image/deform_conv/deform_conv_geometry.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

// The offsets and the mask by sample, or their gradients.
template <typename W>
struct Deformation {
  W *offsets, *mask;
};

// The pixel at or before a sample along one axis, and how far beyond it the sample lies.
template <typename W>
struct Between {
  int64_t first;
  W fraction;
};

// The whole part of the offset is added as an integer, so a large image costs the fraction no
// digits. NaN touches no pixel, but stays in the fraction and so reaches the result.
template <typename W>
TFA_HOST_DEVICE Between<W> Displace(int64_t origin, W offset) {
  constexpr W kFar = 0x1p40;
  if (!(std::fabs(offset) < kFar)) return {-2, offset != offset ? offset : W{0}};
  const W whole = std::floor(offset);
  return {origin + static_cast<int64_t>(whole), offset - whole};
}

// The four corners of a cell are numbered in row-major order.
template <typename W>
TFA_HOST_DEVICE W CornerWeight(int corner, W down, W right) {
  return (corner & 2 ? down : 1 - down) * (corner & 1 ? right : 1 - right);
}

// The gradient of one sample.
template <typename W>
struct SampleGradient {
  W dy, dx, mask;

  TFA_HOST_DEVICE void Store(Deformation<W> to, int64_t sample) const {
    to.offsets[2 * sample] = dy;
    to.offsets[2 * sample + 1] = dx;
    to.mask[sample] = mask;
  }
};

// The 2x2 pixels around a sample. Those beyond the image count as zero.
template <typename W>
struct SampleCell {
  Between<W> y, x;
  W mask;

  TFA_HOST_DEVICE W Weight(int corner) const {
    return mask * CornerWeight(corner, y.fraction, x.fraction);
  }

  TFA_HOST_DEVICE bool Has(const DeformGeometry& g, int corner) const {
    return (static_cast<uint64_t>(y.first + (corner >> 1)) < static_cast<uint64_t>(g.y.pixels)) &
           (static_cast<uint64_t>(x.first + (corner & 1)) < static_cast<uint64_t>(g.x.pixels));
  }

  // Where the channels of a corner that the image has begin in it.
  TFA_HOST_DEVICE int64_t Start(const DeformGeometry& g, int corner) const {
    return ((y.first + (corner >> 1)) * g.x.pixels + x.first + (corner & 1)) * g.channels;
  }

  // `dots` holds the dot product of each corner with the upstream gradient.
  TFA_HOST_DEVICE SampleGradient<W> Gradient(const W* dots) const {
    const W down = y.fraction, right = x.fraction;
    const W top = (1 - right) * dots[0] + right * dots[1];
    const W bottom = (1 - right) * dots[2] + right * dots[3];
    return {mask * (bottom - top),
            mask * ((1 - down) * (dots[1] - dots[0]) + down * (dots[3] - dots[2])),
            (1 - down) * top + down * bottom};
  }
};

// One sample, before its offset.
struct SampleSite {
  int64_t sample, image, group;
  int64_t row, column;  // Of its origin.
  int64_t slot;         // Its channels in the columns begin at `slot * depth`.

  // Where its group's channels of the first pixel of its image begin.
  TFA_HOST_DEVICE int64_t Plane(const DeformGeometry& g) const {
    return image * g.image_size() + group * g.depth;
  }

  template <typename W>
  TFA_HOST_DEVICE SampleCell<W> Cell(Deformation<const W> by) const {
    return {Displace(row, by.offsets[2 * sample]), Displace(column, by.offsets[2 * sample + 1]),
            by.mask[sample]};
  }
};

}  // namespace tfa
