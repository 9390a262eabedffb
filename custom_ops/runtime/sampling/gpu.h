// The GPU's algorithms, with the methods of SamplerCpu. Each output has one writer and a fixed
// order.
#pragma once

#include "custom_ops/runtime/sampling/gpu_gather.h"
#include "custom_ops/runtime/sampling/stencil.h"

namespace tfa {

// A located point. Sides have at most 24 bits.
template <int kAxes, int kTaps, typename W>
struct Site {
  using Numbers = Taps<kAxes, kTaps>;

  int64_t image;
  int32_t first[kAxes];
  W scale[kAxes];
  Stencil<kAxes, kTaps, W> stencil;
  bool is_outside = false, is_interior = true;

  // Calls `visit(read)`, where `read(tap, channel)` gives a tap's value.
  template <typename T, typename Visit>
  TFA_HOST_DEVICE void WithReader(const Sampling& s, int64_t channels, const T* pixels,
                                  Fill<T> fill, const Visit& visit) const {
    if (kTaps <= 2 && is_interior) {
      // Without branches between them, all loads are under way at once.
      TFA_UNROLL
      for (int a = 0; a < kAxes; ++a) pixels += first[a] * s.Stride(a) * channels;
      visit([&](int tap, int64_t c) { return pixels[Numbers::Offset(s, tap) * channels + c]; });
    } else if constexpr (kTaps > 1) {
      const Numbers taps(s, first);
      visit([&](int tap, int64_t c) {
        return taps[tap] >= 0 ? pixels[taps[tap] + c] : stencil.IsWeightless(tap) ? T{} : fill[c];
      });
    }
  }
};

// The points of a batch, counted through all its images, and their cells for GatherGradient. A cell
// has the number of its anchor: the pixel that its points round down to, moved into the image.
template <typename Rule, int kAxisCount, int kTapCount, typename W, typename Q>
struct Points {
  using P = Wide<Q>;
  using Numbers = Taps<kAxisCount, kTapCount>;
  static constexpr int kAxes = kAxisCount, kTaps = kTapCount, kPlaces = Numbers::kCount;

  Sampling s;
  const Q* coordinates;
  Divisor by_points{s.points}, by_columns{s.columns};
  Divisor by_side[3]{Divisor(s.width), Divisor(s.height), Divisor(s.depth)};

  TFA_HOST_DEVICE P Coordinate(int64_t image, int64_t point, int axis) const {
    const Q* given = coordinates + s.CoordinatesOf(image);
    if (kAxes == 3 || s.layout == Layout::kXy || s.layout == Layout::kIj)
      return Widen(given[kAxes * point + s.Slot(axis)]);
    const auto pixel = by_columns.Split(point);
    const P row = int32_t(pixel.quotient), column = int32_t(pixel.remainder);
    if (s.layout == Layout::kFlow)
      return (axis ? row : column) - Widen(given[2 * point + 1 - axis]);
    P transform[8];
    TFA_UNROLL
    for (int k = 0; k < 8; ++k) transform[k] = Widen(given[k]);
    return Project(transform, axis, column, row);
  }

  TFA_HOST_DEVICE Site<kAxes, kTaps, W> At(int64_t i) const {
    const auto at = by_points.Split(i);
    Site<kAxes, kTaps, W> site;
    site.image = at.quotient;
    TFA_UNROLL
    for (int a = 0; a < kAxes; ++a) {
      const auto place =
          Rule::template Locate<kTaps>(s, a, Coordinate(at.quotient, at.remainder, a));
      site.first[a] = place.first, site.scale[a] = place.scale;
      site.stencil.Set(a, place.fraction);
      site.is_outside |= site.first[a] == kNowhere;
      site.is_interior &= (site.first[a] >= 0) & (site.first[a] <= int32_t(s.Side(a)) - kTaps);
    }
    return site;
  }

  TFA_HOST_DEVICE int32_t Anchor(int axis, int32_t first) const {
    return Clamp(first + kLead<kTaps>, 0, int32_t(s.Side(axis)) - 1);
  }

  // From an anchor to its pixel at `place`, or back for a `sign` of -1. Negative if there is none.
  TFA_HOST_DEVICE int32_t Move(int axis, int place, int sign, int32_t from) const {
    const int32_t size = s.Side(axis), along = Numbers::Along(axis, place);
    const int32_t to = from + sign * (along - kLead<kTaps>);
    if (s.border != Border::kWrap) return to < size ? to : -1;
    // A cell wider than the image would hold a pixel twice.
    return along >= size ? -1 : to < 0 ? to + size : to >= size ? to - size : to;
  }

  TFA_HOST_DEVICE int64_t count() const { return s.sets() * s.pixels(); }

  TFA_HOST_DEVICE int64_t operator[](int64_t i) const {
    const auto site = At(i);
    int64_t cell = site.image;
    TFA_UNROLL
    for (int a = kAxes - 1; a >= 0; --a) cell = cell * s.Side(a) + Anchor(a, site.first[a]);
    return site.is_outside ? count() : cell;
  }

  TFA_HOST_DEVICE auto Around(int64_t pixel) const {
    int32_t along[kAxes];
    int64_t image = pixel;
    TFA_UNROLL
    for (int a = 0; a < kAxes; ++a) {
      const auto parts = by_side[a].Split(image);
      image = parts.quotient, along[a] = parts.remainder;
    }
    return [this, image, along](int place) -> int64_t {
      int64_t cell = image;
      bool exists = true;
      TFA_UNROLL
      for (int a = kAxes - 1; a >= 0; --a) {
        const int32_t anchor = Move(a, place, -1, along[a]);
        cell = cell * s.Side(a) + anchor, exists &= anchor >= 0;
      }
      return exists ? cell : -1;
    };
  }

  TFA_HOST_DEVICE bool Weigh(int64_t i, int place, W& weight) const {
    const auto site = At(i);
    weight = 1;
    TFA_UNROLL
    for (int a = 0; a < kAxes; ++a) {
      // Near a border several taps fall on one pixel, and none on another.
      uint32_t taps = 1 << Numbers::Along(a, place);
      if (!site.is_interior) {
        const int32_t pixel = Move(a, place, 1, Anchor(a, site.first[a]));
        taps = 0;
        for (int k = 0; k < kTaps; ++k) taps |= (PixelNear(s, a, site.first[a] + k) == pixel) << k;
        if (pixel < 0 || taps == 0) return false;
      }
      W sum = 0;
      TFA_UNROLL
      for (int k = 0; k < kTaps; ++k) sum += taps >> k & 1 ? site.stencil.weight[a][k] : 0;
      weight *= sum;
    }
    return true;
  }
};

// A share of the channels of one point.
template <typename T, typename Points, typename Shares>
struct SampleStep {
  Points points;
  Shares shares;
  const T* images;
  Fill<T> fill;
  T* output;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto share = shares.Of(step);
    const auto site = points.At(share.item);
    const T* image = images + site.image * points.s.image_size();
    T values[Shares::Share::kMost] = {};
    if (site.is_outside) {
      share.ForEach([&](int k, int64_t c) { values[k] = fill[c]; });
    } else {
      site.WithReader(points.s, share.channels, image, fill, [&](const auto& read) {
        share.ForEach([&](int k, int64_t c) {
          if constexpr (Points::kTaps == 1) {
            const auto weight = site.stencil.Sum([](int) { return Wide<T>{1}; });
            values[k] = weight == 1 ? read(0, c) : Narrow<T>(weight);
          } else {
            values[k] = Narrow<T>(site.stencil.Sum([&](int tap) { return Widen(read(tap, c)); }));
          }
        });
      });
    }
    share.ForEach([&](int k, int64_t c) { output[share.item * share.channels + c] = values[k]; });
  }
};

// One step for each point of each set of coordinates.
template <typename T, typename Points, typename Q>
struct SlopeStep {
  Points points;
  const T *images, *upstream;
  Q* gradient;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    using W = Wide<T>;
    const Sampling& s = points.s;
    const auto site = points.At(i);
    W sums[Points::kAxes] = {};
    for (int64_t n = 0; n < s.images_per_set() && !site.is_outside; ++n) {
      const T* image = images + (site.image + n) * s.image_size();
      const T* given = upstream + (n * s.points + i) * s.channels;
      site.WithReader(s, s.channels, image, Fill<T>{}, [&](const auto& read) {
        for (int64_t c = 0; c < s.channels; ++c) {
          site.stencil.ForEachSlope([&](int tap) { return Widen(read(tap, c)); },
                                    [&](int a, W slope) { sums[a] += Widen(given[c]) * slope; });
        }
      });
    }
    TFA_UNROLL
    for (int a = 0; a < Points::kAxes; ++a)
      gradient[Points::kAxes * i + s.Slot(a)] = Narrow<Q>(ByCoordinate(s, site.scale[a], sums[a]));
  }
};

template <typename Launcher, typename Rule, typename T, typename Q>
struct SamplerGpu {
  Launcher launcher;

  void Forward(const Sampling& s, const T* images, const Q* coordinates, Fill<T> fill,
               T* output) const {
    if (s.output_size() == 0) return;
    WithPoints(s, coordinates, [&](auto points, auto shares) {
      using Step = SampleStep<T, decltype(points), decltype(shares)>;
      launcher.ForEach(s.batch * s.points * shares.steps,
                       Step{points, shares, images, fill, output});
    });
  }

  void ForPoints(const Sampling& s, const T* images, const Q* coordinates, const T* upstream,
                 Q* gradient) const {
    if (s.output_size() == 0 || s.taps == 1)
      return launcher.Zero(gradient, s.sets() * s.points * s.axes);
    WithPoints(s, coordinates, [&](auto points, auto) {
      if constexpr (decltype(points)::kTaps > 1) {
        launcher.ForEach(s.sets() * s.points,
                         SlopeStep<T, decltype(points), Q>{points, images, upstream, gradient});
      }
    });
  }

  void ForImages(const Sampling& s, const Q* coordinates, const T* upstream, T* gradient) const {
    if (s.output_size() == 0) return launcher.Zero(gradient, s.batch * s.image_size());
    WithPoints(s, coordinates, [&](auto points, auto shares) {
      const GatherSizes sizes{s.images_per_set(), s.sets() * s.points, points.count(), s.channels};
      GatherGradient(launcher, points, sizes, shares, upstream, gradient);
    });
  }

  // Calls `visit(points, shares)`. Only the smallest stencils have steps of their own for RGB.
  template <typename Visit>
  static void WithPoints(const Sampling& s, const Q* coordinates, const Visit& visit) {
    WithStencil<Rule, T>(s, [&](auto axes, auto taps) {
      using Located = Points<Rule, decltype(axes)::value, decltype(taps)::value, Wide<T>, Q>;
      const Located points{s, coordinates};
      if constexpr (Located::kPlaces <= 4 && Located::kAxes == 2) {
        WithSharing(s.channels, [&](auto shares) { visit(points, shares); });
      } else {
        visit(points, Sharing<ChannelShare<>>{s.channels});
      }
    });
  }
};

}  // namespace tfa
