// For tests: crops as plain sums in double, over every pixel with a tent for a weight.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_math.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {

template <typename T, typename W = Wide<T>>
struct CropCase {
  static constexpr W kFill = -7;

  CropGeometry g;
  std::vector<T> image = Random<T>(ElementCount(g.image_shape()), 0, 4);
  std::vector<W> gradients = Random<W>(ElementCount(g.crops_shape()), -1, 1);
  std::vector<W> corners = Random<W>(4 * g.boxes, -0.2, 1.2);
  std::vector<int32_t> images = Random<int32_t>(g.boxes, 0, g.batch - 1);

  explicit CropCase(CropGeometry geometry) : g(geometry) {
    // On this grid, and with 1, 2, 3 or 5 samples, positions are exact in float too.
    for (W& corner : corners) corner = std::round(corner * 64) / 64;
    // The whole of the last image, and a box whose size overflows.
    const W huge = std::numeric_limits<W>::max();
    const W special[] = {0, 0, 1, 1, -huge, 0, huge / 2, 1};
    if (g.boxes < 2) return;
    std::copy_n(special, g.height > 1 ? 8 : 4, corners.begin());
    images[0] = g.batch - 1;
  }

  struct Share {
    double weight = 0, slope = 0;
  };

  // What `pixel` gives to a sample at `position`, and the derivative of that.
  Share ShareOf(int64_t pixel, double position) const {
    if (g.nearest) return {double(std::round(position) == pixel)};
    const double offset = position - pixel;
    if (std::abs(offset) >= 1) return {};
    return {1 - std::abs(offset), double((offset < 0) - (offset > 0))};
  }

  struct Results {
    std::vector<double> crops, image_gradient, boxes_gradient;
  };

  void AddSample(int64_t box, int64_t row, int64_t column, Results& results) const {
    const double down = g.crop_height > 1 ? row / (g.crop_height - 1.0) : 0.5;
    const double right = g.crop_width > 1 ? column / (g.crop_width - 1.0) : 0.5;
    const W* c = &corners[4 * box];
    const double y = (c[0] + down * (c[2] - c[0])) * (g.height - 1);
    const double x = (c[1] + right * (c[3] - c[1])) * (g.width - 1);
    const int64_t out = ((box * g.crop_height + row) * g.crop_width + column) * g.channels;
    if (!(y >= 0 && y <= g.height - 1 && x >= 0 && x <= g.width - 1)) {
      std::fill_n(&results.crops[out], g.channels, kFill);
      return;
    }
    for (int64_t pixel = 0; pixel < g.height * g.width; ++pixel) {
      const Share v = ShareOf(pixel / g.width, y), h = ShareOf(pixel % g.width, x);
      for (int64_t k = 0; k < g.channels && v.weight * h.weight > 0; ++k) {
        const int64_t in = (images[box] * g.height * g.width + pixel) * g.channels + k;
        const double value = Widen(image[in]), gradient = gradients[out + k];
        results.crops[out + k] += v.weight * h.weight * value;
        results.image_gradient[in] += v.weight * h.weight * gradient;
        const double dy = gradient * value * v.slope * h.weight * (g.height - 1);
        const double dx = gradient * value * v.weight * h.slope * (g.width - 1);
        const double terms[] = {dy * (1 - down), dx * (1 - right), dy * down, dx * right};
        for (int i = 0; i < 4; ++i) results.boxes_gradient[4 * box + i] += terms[i];
      }
    }
  }

  template <typename Memory, typename Algorithms>
  void Check(Memory& memory, const Algorithms& crop) const {
    Results expected{std::vector<double>(gradients.size()), std::vector<double>(image.size()),
                     std::vector<double>(corners.size())};
    for (int64_t i = 0; i < g.boxes * g.crop_height; ++i) {
      for (int64_t x = 0; x < g.crop_width; ++x)
        AddSample(i / g.crop_height, i % g.crop_height, x, expected);
    }
    const Boxes<W> boxes{memory.Upload(corners), memory.Upload(images)};
    const T* pixels = memory.Upload(image);
    const W* upstream = memory.Upload(gradients);
    W* result = memory.template Scratch<W>(gradients.size());
    crop.Forward(g, pixels, boxes, kFill, result);
    ExpectNear(memory.Download(result, gradients.size()), expected.crops, 8, "crops");
    if constexpr (std::is_same_v<T, W>) {
      result = memory.template Scratch<W>(image.size());
      crop.ImageGradient(g, boxes, upstream, result);
      ExpectNear(memory.Download(result, image.size()), expected.image_gradient, 32, "image");
    }
    if (g.nearest) return;
    result = memory.template Scratch<W>(corners.size());
    crop.BoxesGradient(g, pixels, boxes, upstream, result);
    // Some hundred terms, each about as large as the image is wide, cancel.
    ExpectNear(memory.Download(result, corners.size()), expected.boxes_gradient, 4096, "boxes");
  }
};

// Calls `visit(Tag<T>{}, a CropCase<T>)`.
template <typename Visit>
void ForEachCropCase(Visit visit) {
  Types<uint8_t, Half, BFloat16, float, double>::ForEach([&](auto tag) {
    using Case = CropCase<typename decltype(tag)::type>;
    for (const bool nearest : {false, true}) {
      for (int channels = 1; channels <= 33; ++channels)
        visit(tag, Case({2, 6, 11, channels, 7, 3, 5, nearest}));
      // Rows so long that the CPU takes them in several stripes.
      visit(tag, Case({2, 9, 17, 500, 7, 3, 2, nearest}));
      visit(tag, Case({3, 1, 1, 3, 4, 2, 2, nearest}));
      visit(tag, Case({1, 19, 4, 3, 9, 1, 1, nearest}));
      visit(tag, Case({4, 3, 2, 1, 21, 5, 5, nearest}));
      visit(tag, Case({2, 3, 3, 2, 0, 2, 2, nearest}));
    }
  });
}

}  // namespace tfa::testing
