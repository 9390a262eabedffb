// For tests: each bin as a plain sum in double, over every sample and every pixel.
#pragma once

#include "custom_ops/image/roi_align/roi_align_math.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {

template <typename T, typename W = Wide<T>>
struct RoiCase {
  RoiGeometry g;
  std::vector<T> images = Random<T>(ElementCount(g.image_shape()), 0, 4);
  std::vector<W> gradients = Random<W>(ElementCount(g.crops_shape()), -1, 1);
  std::vector<W> corners = Random<W>(4 * g.boxes, -9, 31);
  std::vector<int32_t> indices = Random<int32_t>(g.boxes, 0, g.batch - 1);

  explicit RoiCase(RoiGeometry geometry) : g(geometry) {
    // All but the first two, which may be flipped, are upright. The last is vast, and no sample of
    // it is inside.
    for (int64_t i = 8; i < 4 * g.boxes; ++i) {
      if (i % 4 < 2 && corners[i] > corners[i + 2]) std::swap(corners[i], corners[i + 2]);
    }
    corners[4 * g.boxes - 1] = std::numeric_limits<W>::max();
    corners[4 * g.boxes - 3] = corners[4 * g.boxes - 1] * W(-0.9);
  }

  // The weight of each pixel along one axis.
  std::vector<double> Weights(double from, double to, int64_t pixels, int64_t bins,
                              int64_t bin) const {
    const RoiOptions options = g.options;
    const double length = (to - from) * options.scale;
    const double side = (options.aligned ? length : std::max(length, 1.0)) / bins;
    const double count = options.ratio > 0 ? options.ratio : std::ceil(side);
    std::vector<double> weights(pixels);
    for (int i = 0; i < count && side < 1e30; ++i) {
      const double at =
          from * options.scale - options.aligned / 2.0 + (bin + (i + 0.5) / count) * side;
      for (int64_t p = 0; p < pixels && at >= -1 && at <= pixels; ++p)
        weights[p] += std::max(0.0, 1 - std::abs(std::clamp(at, 0.0, pixels - 1.0) - p)) / count;
    }
    return weights;
  }

  template <typename Memory, typename Algorithms>
  void Check(Memory& memory, const Algorithms& roi) const {
    std::vector<double> output(gradients.size()), images_gradient(images.size());
    for (int64_t bin = 0; bin < g.boxes * g.crop_height * g.crop_width; ++bin) {
      const int64_t row = bin / g.crop_width, box = row / g.crop_height;
      const W* c = &corners[4 * box];
      const auto down = Weights(c[0], c[2], g.height, g.crop_height, row % g.crop_height);
      const auto across = Weights(c[1], c[3], g.width, g.crop_width, bin % g.crop_width);
      for (int64_t pixel = 0; pixel < g.height * g.width; ++pixel) {
        const double weight = down[pixel / g.width] * across[pixel % g.width];
        for (int64_t k = 0; k < g.channels && weight > 0; ++k) {
          const int64_t in = (indices[box] * g.height * g.width + pixel) * g.channels + k;
          output[bin * g.channels + k] += weight * Widen(images[in]);
          images_gradient[in] += weight * gradients[bin * g.channels + k];
        }
      }
    }
    const Boxes<W> boxes{memory.Upload(corners), memory.Upload(indices)};
    T* result = memory.template Scratch<T>(output.size());
    roi.Forward(g, memory.Upload(images), boxes, result);
    // Positions of up to 16 are rounded, and neighbouring pixels differ by up to 4.
    ExpectNear(memory.Download(result, output.size()), output, 128, "output");
    if constexpr (std::is_same_v<T, W>) {
      result = memory.template Scratch<W>(images.size());
      roi.Gradient(g, boxes, memory.Upload(gradients), result);
      ExpectNear(memory.Download(result, images.size()), images_gradient, 128, "gradient");
    }
  }
};

// Calls `visit(Tag<T>{}, a RoiCase<T>)`.
template <typename Visit>
void ForEachRoiCase(Visit visit) {
  FloatTypes::ForEach([&](auto tag) {
    using Case = RoiCase<typename decltype(tag)::type>;
    for (const RoiOptions options : {RoiOptions{0.5, -1, true}, RoiOptions{0.5, 2, true},
                                     RoiOptions{0.25, 0, false}, RoiOptions{0.5, 7, false}}) {
      for (int channels = 1; channels <= 33; ++channels)
        visit(tag, Case({{2, 9, 11, channels, 7, 3, 4, false}, options}));
      // Rows so long that the CPU takes them in several stripes, and bins that span many.
      visit(tag, Case({{2, 14, 13, 700, 7, 1, 2, false}, options}));
      visit(tag, Case({{3, 1, 1, 3, 30, 9, 9, false}, options}));
    }
  });
}

}  // namespace tfa::testing
