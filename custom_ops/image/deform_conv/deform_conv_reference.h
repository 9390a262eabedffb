// For tests: the columns as plain sums in double, over every pixel with a tent for a weight.
#pragma once

#include "custom_ops/image/deform_conv/deform_conv_math.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {

template <typename T, typename W = Wide<T>>
struct DeformCase {
  DeformGeometry g;
  std::vector<T> images = Random<T>(g.batch * g.image_size(), -1, 1);
  std::vector<T> upstream = Random<T>(g.samples() * g.depth, -1, 1);
  std::vector<W> offsets = Random<W>(2 * g.samples(), -3, 3), mask = Random<W>(g.samples(), -1, 2);

  explicit DeformCase(const DeformGeometry& geometry) : g(geometry) {
    // Training starts with every sample on a pixel.
    for (size_t i = 0; i < offsets.size(); i += 3) offsets[i] = std::round(offsets[i]);
    const W far[] = {INFINITY, -INFINITY, 1e30, -5e9, 0x1p32};
    for (size_t i = 0; i < std::size(far) && 7 * i < offsets.size(); ++i) offsets[7 * i] = far[i];
  }

  struct Share {
    double weight = 0, slope = 0;
  };

  // What `pixel` gives to a sample at `position`, and the derivative of that from the right.
  static Share ShareOf(int64_t pixel, double position) {
    const double distance = position - pixel;
    if (distance < -1 || distance >= 1) return {};
    return {1 - std::abs(distance), distance < 0 ? 1.0 : -1.0};
  }

  struct Results {
    std::vector<double> columns, of_images, of_offsets, of_mask;
  };

  void AddSample(int64_t sample, Results& results) const {
    const int64_t tap = sample % g.taps(), group = sample / g.taps() % g.groups;
    const int64_t position = sample / g.taps() / g.groups, line = position / g.x.outputs;
    const double y = g.y.Origin(line % g.y.outputs, tap / g.x.taps) + double{offsets[2 * sample]};
    const double x =
        g.x.Origin(position % g.x.outputs, tap % g.x.taps) + double{offsets[2 * sample + 1]};
    for (int64_t pixel = 0; pixel < g.y.pixels * g.x.pixels; ++pixel) {
      const Share v = ShareOf(pixel / g.x.pixels, y), h = ShareOf(pixel % g.x.pixels, x);
      if (v.slope * h.slope == 0) continue;
      for (int64_t c = group * g.depth; c < (group + 1) * g.depth; ++c) {
        const int64_t in = line / g.y.outputs * g.image_size() + pixel * g.channels + c;
        const int64_t out = (position * g.taps() + tap) * g.channels + c;
        const double value = Widen(images[in]), given = Widen(upstream[out]);
        results.columns[out] += mask[sample] * v.weight * h.weight * value;
        results.of_images[in] += mask[sample] * v.weight * h.weight * given;
        results.of_offsets[2 * sample] += mask[sample] * v.slope * h.weight * value * given;
        results.of_offsets[2 * sample + 1] += mask[sample] * v.weight * h.slope * value * given;
        results.of_mask[sample] += v.weight * h.weight * value * given;
      }
    }
  }

  Results Expected() const {
    using Zeros = std::vector<double>;
    Results results{Zeros(upstream.size()), Zeros(images.size()), Zeros(offsets.size()),
                    Zeros(mask.size())};
    for (int64_t sample = 0; sample < g.samples(); ++sample) AddSample(sample, results);
    return results;
  }

  template <typename Memory, typename Algorithms>
  void Check(Memory& memory, const Algorithms& deform) const {
    const Results expected = Expected();
    const Deformation<const W> by{memory.Upload(offsets), memory.Upload(mask)};
    const T *pixels = memory.Upload(images), *given = memory.Upload(upstream);
    T* columns = memory.template Scratch<T>(upstream.size());
    deform.Columns(g, pixels, by, columns);
    ExpectNear(memory.Download(columns, upstream.size()), expected.columns, 32, "columns");

    W* of_images = memory.template Scratch<W>(images.size());
    if (!images.empty()) deform.ImagesGradient(g, by, given, of_images);
    ExpectNear(memory.Download(of_images, images.size()), expected.of_images, 64, "images");

    const Deformation<W> of{memory.template Scratch<W>(offsets.size()),
                            memory.template Scratch<W>(mask.size())};
    deform.OffsetsGradient(g, pixels, by, given, of);
    // Four sums over the channels cancel.
    const double slack = 32 + 4 * g.depth;
    ExpectNear(memory.Download(of.offsets, offsets.size()), expected.of_offsets, slack, "offsets");
    ExpectNear(memory.Download(of.mask, mask.size()), expected.of_mask, slack, "mask");
  }
};

inline DeformGeometry GeometryOf(const Shape& images, int64_t groups, const Shape& window,
                                 const WindowSettings& settings) {
  return {images[0],
          images[3],
          groups,
          images[3] / groups,
          CheckWindowAxis(settings, 0, images[1], window[0]),
          CheckWindowAxis(settings, 1, images[2], window[1])};
}

// Calls `visit(Tag<T>{}, a DeformCase<T>)`.
template <typename Visit>
void ForEachDeformCase(Visit visit) {
  const WindowSettings same{{1, 1}, {1, 1}, {0, 0}, true}, uneven{{2, 1}, {1, 2}, {1, 2}, false};
  std::vector<DeformGeometry> all{GeometryOf({3, 1, 1, 2}, 2, {3, 3}, same),
                                  GeometryOf({1, 6, 5, 72}, 1, {1, 1}, same),
                                  GeometryOf({2, 0, 3, 4}, 1, {1, 2}, uneven)};
  for (int depth = 1; depth <= 33; ++depth) {
    const int groups = 1 + depth % 3;
    all.push_back(GeometryOf({2, 4, 3, groups * depth}, groups, {2, 3}, depth % 5 ? uneven : same));
  }
  FloatTypes::ForEach([&](auto tag) {
    for (const DeformGeometry& g : all) visit(tag, DeformCase<typename decltype(tag)::type>(g));
  });
}

}  // namespace tfa::testing
