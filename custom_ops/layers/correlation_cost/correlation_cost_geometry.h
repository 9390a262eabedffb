// Which pixels a cost volume compares, and where each cost is. Displacements run row by row.
#pragma once

#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

struct CorrelationSettings {
  int64_t kernel_size, max_displacement, stride_1, stride_2, pad;
  bool channels_first;
  // Whether costs are [batch, row, column, displacement], or have the displacement second.
  bool displacements_last = false;
  // Whether `pad` moves the first patch by that many strides, instead of pixels.
  bool pad_by_strides = false;
};

// The height or the width.
struct CorrelationAxis {
  int64_t pixels, outputs;
  // Output i compares a patch of `kernel` pixels that starts at origin + i * stride in the first
  // input with the patches up to `radius` times `step` pixels away in the second.
  int64_t origin, stride, kernel, radius, step;

  TFA_HOST_DEVICE int64_t side() const { return 2 * radius + 1; }
  TFA_HOST_DEVICE int64_t Start(int64_t output) const { return origin + output * stride; }
  TFA_HOST_DEVICE int64_t Shift(int64_t displacement) const {
    return (displacement - radius) * step;
  }
  TFA_HOST_DEVICE bool Has(int64_t pixel) const { return pixel >= 0 && pixel < pixels; }

  // The outputs whose patch holds `pixel`.
  TFA_HOST_DEVICE Range Covering(int64_t pixel) const {
    return Steps(pixel - origin - kernel + 1, pixel - origin + 1, stride, outputs);
  }

  // The outputs for which pixel `offset` of the patch exists.
  TFA_HOST_DEVICE Range Having(int64_t offset) const {
    return Steps(-origin - offset, pixels - origin - offset, stride, outputs);
  }

  // The displacements that pair `pixel` of the first input, or the second, with one that exists.
  TFA_HOST_DEVICE Range Partners(int64_t pixel, bool second) const {
    const int64_t low = radius * step + (second ? pixel - pixels + 1 : -pixel);
    return Steps(low, low + pixels, step, side());
  }

  // Those i in [0, count) for which low <= i * size < high.
  TFA_HOST_DEVICE static Range Steps(int64_t low, int64_t high, int64_t size, int64_t count) {
    if (size == 1) return {std::max<int64_t>(0, low), std::min(count, high)};  // Spares dividing.
    return {std::max<int64_t>(0, CeilDiv(low, size)), std::min(count, CeilDiv(high, size))};
  }
};

struct CorrelationGeometry {
  int64_t batch, channels;
  CorrelationAxis y, x;
  bool channels_first, displacements_last;

  TFA_HOST_DEVICE int64_t displacements() const { return y.side() * x.side(); }

  Shape costs_shape() const {
    return displacements_last ? Shape{batch, y.outputs, x.outputs, displacements()}
                              : Shape{batch, displacements(), y.outputs, x.outputs};
  }

  // A cost is a mean over its patch, padding included.
  template <typename W>
  TFA_HOST_DEVICE W scale() const {
    return 1 / (W(y.kernel * x.kernel) * W(channels));
  }

  TFA_HOST_DEVICE int64_t InputAt(int64_t image, int64_t row, int64_t column,
                                  int64_t channel) const {
    return channels_first ? ((image * channels + channel) * y.pixels + row) * x.pixels + column
                          : ((image * y.pixels + row) * x.pixels + column) * channels + channel;
  }

  // Where a row of costs starts. They are `cost_step()` apart.
  TFA_HOST_DEVICE int64_t CostRowAt(int64_t image, int64_t dy, int64_t dx, int64_t row) const {
    const int64_t displacement = dy * x.side() + dx;
    return displacements_last
               ? (image * y.outputs + row) * x.outputs * displacements() + displacement
               : ((image * displacements() + displacement) * y.outputs + row) * x.outputs;
  }
  TFA_HOST_DEVICE int64_t cost_step() const { return displacements_last ? displacements() : 1; }
};

inline void CheckSettings(const CorrelationSettings& s) {
  // The same limits are in _correlation_cost_geometry.py. They keep products of settings in range.
  constexpr int64_t kLargest = 32767, kLargestRadius = 127;
  const auto check = [&](int64_t value, int64_t least, const char* name) {
    Require(value >= least && value <= kLargest, "`", name, "` must be from ", least, " to ",
            kLargest, ", got ", value, ".");
  };
  check(s.kernel_size, 1, "kernel_size");
  check(s.max_displacement, 0, "max_displacement");
  check(s.stride_1, 1, "stride_1");
  check(s.stride_2, 1, "stride_2");
  check(s.pad, 0, "pad");
  Require(s.kernel_size % 2 == 1, "`kernel_size` must be odd, got ", s.kernel_size, ".");
  Require(s.max_displacement / s.stride_2 <= kLargestRadius, "`max_displacement` must be at most ",
          kLargestRadius, " steps of `stride_2`, got ", s.max_displacement, ".");
}

inline CorrelationGeometry CheckCorrelation(const CorrelationSettings& s, const Shape& a,
                                            const Shape& b) {
  CheckSettings(s);
  RequireRank(a, 4, "input_a");
  RequireShape(b, a, "input_b");
  // An empty batch may have any other sizes.
  Require(std::min({a[1], a[2], a[3]}) > 0 && std::max({a[1], a[2], a[3]}) <= INT64_MAX / 4,
          "`input_a` must have a positive height, width and depth, got shape ", a, ".");
  const auto axis = [&](int64_t pixels) -> CorrelationAxis {
    const int64_t starts = pixels + 2 * (s.pad - s.max_displacement) - s.kernel_size + 1;
    Require(starts > 0, "`input_a` of shape ", a, " is too small for `kernel_size` ", s.kernel_size,
            " and `max_displacement` ", s.max_displacement, " with `pad` ", s.pad, ".");
    return {pixels,
            CeilDiv(starts, s.stride_1),
            s.max_displacement - s.pad * (s.pad_by_strides ? s.stride_1 : 1),
            s.stride_1,
            s.kernel_size,
            s.max_displacement / s.stride_2,
            s.stride_2};
  };
  const int height = s.channels_first ? 2 : 1;
  const CorrelationGeometry g{a[0],
                              a[s.channels_first ? 1 : 3],
                              axis(a[height]),
                              axis(a[height + 1]),
                              s.channels_first,
                              s.displacements_last};
  ElementCount(g.costs_shape());
  return g;
}

}  // namespace tfa
