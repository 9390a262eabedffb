// The GPU's algorithms, with the methods of RoiAlignCpu. Each output has one writer.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_gpu_spread.h"
#include "custom_ops/image/roi_align/roi_align_math.h"

namespace tfa {

// A share of the channels of one bin.
template <typename T, typename Shares, typename W = Wide<T>>
struct PoolStep {
  RoiGeometry g;
  Shares shares;
  const T* images;
  Boxes<W> boxes;
  T* output;
  Divisor by_width{g.crop_width}, by_height{g.crop_height};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto share = shares.Of(step);
    const auto in_line = by_width.Split(share.item), in_box = by_height.Split(in_line.quotient);
    const int64_t box = in_box.quotient, first_line = boxes.images[box] * g.height;
    const Bin<W> column = ColumnsOf(g, boxes, box)[in_line.remainder];
    W sums[Shares::Share::kMost] = {};
    RowsOf(g, boxes, box)[in_box.remainder].ForEachPixel([&](int64_t y, W down) {
      column.ForEachPixel([&](int64_t x, W across) {
        const T* pixel = images + ((first_line + y) * g.width + x) * share.channels;
        share.ForEach([&](int k, int64_t c) { sums[k] += down * across * Widen(pixel[c]); });
      });
    });
    share.ForEach(
        [&](int k, int64_t c) { output[share.item * share.channels + c] = Narrow<T>(sums[k]); });
  }
};

template <typename Launcher, typename T>
struct RoiAlignGpu {
  using W = Wide<T>;

  Launcher launcher;

  void Forward(const RoiGeometry& g, const T* images, Boxes<W> boxes, T* output) const {
    const Sharing<ChannelShare<8>> shares{g.channels};
    launcher.ForEach(g.boxes * g.crop_height * g.crop_width * shares.steps,
                     PoolStep<T, Sharing<ChannelShare<8>>>{g, shares, images, boxes, output});
  }

  void Gradient(const RoiGeometry& g, Boxes<W> boxes, const W* gradients,
                W* images_gradient) const {
    GatherCrops(launcher, g, boxes, gradients, images_gradient);
  }
};

}  // namespace tfa
