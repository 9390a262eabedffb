// The rows of all crops, sorted by the stripe of the image that they sample. In that order a stripe
// stays in cache for all the boxes that overlap it, however large the image is.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_math.h"
#include "custom_ops/runtime/algorithms/sort.h"

namespace tfa {

class RowOrder {
 public:
  template <typename Geometry, typename W>
  RowOrder(const Geometry& g, Boxes<W> boxes)
      : stripes_(g.boxes * g.crop_height),
        shift_(63 - __builtin_clzll(kStripeSize / (g.width * g.channels) | 1)) {
    const int64_t outside = (g.batch * g.height >> shift_) + 1;
    for (int64_t box = 0; box < g.boxes; ++box) {
      const auto rows = RowsOf(g, boxes, box);
      for (int64_t y = 0; y < g.crop_height; ++y) {
        const auto tap = rows[y];
        reach_ = std::max(reach_, tap.high - tap.low);
        stripes_[box * g.crop_height + y] =
            tap.inside() ? (boxes.images[box] * g.height + tap.low) >> shift_ : outside;
      }
    }
    order_ = SortOnHost(stripes_.data(), stripes_.size(), outside + 1);
  }

  // A row, counted through all crops. Within a stripe they keep their order.
  int64_t operator[](int64_t place) const { return order_[place]; }

  // The places of the rows that touch any of `lines`, counted through all images, and some more.
  Range Touching(Range lines) const {
    const auto after = [&](int64_t stripe) {
      return Bisect(0, order_.size(), [&](int64_t i) { return stripes_[order_[i]] > stripe; });
    };
    return {after((std::max<int64_t>(0, lines.begin - reach_) >> shift_) - 1),
            after((lines.end - 1) >> shift_)};
  }

 private:
  // In elements. Two stripes fit in the second-level cache.
  static constexpr int64_t kStripeSize = 1 << 15;

  std::vector<int64_t> stripes_, order_;
  int shift_;
  int64_t reach_ = 0;  // How many lines below its first a row may touch.
};

}  // namespace tfa
