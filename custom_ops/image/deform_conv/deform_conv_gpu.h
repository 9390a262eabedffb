// The GPU's algorithms, with the methods of DeformConvCpu. Each output has one writer and a fixed
// order, and neighbouring threads take neighbouring channels.
#pragma once

#include "custom_ops/image/deform_conv/deform_conv_math.h"
#include "custom_ops/runtime/sampling/gpu_gather.h"

namespace tfa {

// Channels that a thread reads or writes in one instruction.
template <typename T, int kSize>
struct alignas(sizeof(T) * kSize) Channels {
  T values[kSize];

  TFA_HOST_DEVICE static Channels At(const T* from) {
    return *reinterpret_cast<const Channels*>(from);
  }
  TFA_HOST_DEVICE void Store(T* to) const { *reinterpret_cast<Channels*>(to) = *this; }
};

// Calls `visit` with how many channels go together: a whole Pack where all rows allow it.
template <typename T, typename Visit>
void WithChannelCount(int64_t depth, const T* a, const T* b, const Visit& visit) {
  if (depth % Pack<T>::kSize == 0 && Pack<T>::StartsAt(a) && Pack<T>::StartsAt(b))
    return visit(std::integral_constant<int, Pack<T>::kSize>());
  visit(std::integral_constant<int, 1>());
}

// Finds the samples by their slots, which is the order of the columns in memory.
template <typename W>
struct Slots {
  DeformGeometry g;
  Deformation<const W> by;
  Divisor by_groups{g.groups}, by_taps{g.taps()}, by_window_width{g.x.taps};
  Divisor by_columns{g.x.outputs}, by_rows{g.y.outputs};

  TFA_HOST_DEVICE SampleSite Site(int64_t slot) const {
    const auto [item, group] = by_groups.Split(slot);
    const auto [position, tap] = by_taps.Split(item);
    const auto [i, j] = by_window_width.Split(tap);
    const auto [line, column] = by_columns.Split(position);
    const auto [image, row] = by_rows.Split(line);
    const int64_t sample = (position * g.groups + group) * g.taps() + tap;
    return {sample, image, group, g.y.Origin(row, i), g.x.Origin(column, j), slot};
  }
};

// Some channels of the four corners of a cell, with zeros for those that the image lacks.
template <typename T, int kSize>
TFA_HOST_DEVICE void ReadCorners(const DeformGeometry& g, const SampleCell<Wide<T>>& cell,
                                 const T* first_pixel, Channels<T, kSize>* corners) {
  TFA_UNROLL
  for (int k = 0; k < 4; ++k) {
    corners[k] = {};
    if (cell.Has(g, k)) corners[k] = Channels<T, kSize>::At(first_pixel + cell.Start(g, k));
  }
}

// A few threads share each sample, and take its channels by turns.
struct SampleLanes {
  int64_t count;
  Divisor by_count{count};

  // Each has enough channels to pay for finding the cell.
  static SampleLanes For(int64_t depth) { return {std::clamp<int64_t>(depth / 16, 1, 16)}; }
};

// One lane of one sample.
template <typename T, int kSize, typename W = Wide<T>>
struct ColumnsStep {
  Slots<W> slots;
  SampleLanes lanes;
  const T* images;
  T* columns;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const DeformGeometry& g = slots.g;
    const auto [slot, lane] = lanes.by_count.Split(step);
    const SampleSite site = slots.Site(slot);
    const SampleCell<W> cell = site.Cell(slots.by);
    for (int64_t c = lane * kSize; c < g.depth; c += lanes.count * kSize) {
      Channels<T, kSize> corners[4], blend;
      ReadCorners(g, cell, images + site.Plane(g) + c, corners);
      TFA_UNROLL
      for (int i = 0; i < kSize; ++i) {
        W sum = 0;
        TFA_UNROLL
        for (int k = 0; k < 4; ++k) sum += cell.Weight(k) * Widen(corners[k].values[i]);
        blend.values[i] = Narrow<T>(sum);
      }
      blend.Store(columns + slot * g.depth + c);
    }
  }
};

// One lane's part of the gradient of one sample.
template <typename T, int kSize, typename W = Wide<T>>
struct LaneGradientStep {
  Slots<W> slots;
  SampleLanes lanes;
  const T *images, *upstream;
  SampleGradient<W>* parts;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const DeformGeometry& g = slots.g;
    const auto [slot, lane] = lanes.by_count.Split(step);
    const SampleSite site = slots.Site(slot);
    const SampleCell<W> cell = site.Cell(slots.by);
    W dots[4] = {};
    for (int64_t c = lane * kSize; c < g.depth; c += lanes.count * kSize) {
      Channels<T, kSize> corners[4];
      ReadCorners(g, cell, images + site.Plane(g) + c, corners);
      const auto given = Channels<T, kSize>::At(upstream + slot * g.depth + c);
      TFA_UNROLL
      for (int i = 0; i < kSize; ++i) {
        TFA_UNROLL
        for (int k = 0; k < 4; ++k) dots[k] += Widen(given.values[i]) * Widen(corners[k].values[i]);
      }
    }
    parts[site.sample * lanes.count + lane] = cell.Gradient(dots);
  }
};

// One sample.
template <typename W>
struct SumLanesStep {
  int64_t lanes;
  const SampleGradient<W>* parts;
  Deformation<W> gradient;

  TFA_HOST_DEVICE void operator()(int64_t sample) const {
    SampleGradient<W> sum = {};
    for (int64_t lane = 0; lane < lanes; ++lane) {
      const SampleGradient<W> part = parts[sample * lanes + lane];
      sum = {sum.dy + part.dy, sum.dx + part.dx, sum.mask + part.mask};
    }
    sum.Store(gradient, sample);
  }
};

// All that the pixels of its cell need to know of a sample.
template <typename W>
struct alignas(4 * sizeof(W)) CellMember {
  W down, right, mask;
};

// One slot, whose member spares each thread of the gather the search for its sample.
template <typename W>
struct CellMemberStep {
  Slots<W> slots;
  CellMember<W>* members;

  TFA_HOST_DEVICE void operator()(int64_t slot) const {
    const SampleCell<W> cell = slots.Site(slot).Cell(slots.by);
    members[slot] = {cell.y.fraction, cell.x.fraction, cell.mask};
  }
};

// For GatherGradient, whose points are the slots, and whose pixels are those of each offset group.
// Cells are numbered by image, row, column and group, from row and column -1.
template <typename W>
struct DeformCells {
  static constexpr int kPlaces = 4;

  Slots<W> slots;
  const CellMember<W>* members;
  Divisor by_width{slots.g.x.pixels}, by_height{slots.g.y.pixels};

  TFA_HOST_DEVICE int64_t Number(int64_t image, int64_t row, int64_t column, int64_t group) const {
    const DeformGeometry& g = slots.g;
    return ((image * (g.y.pixels + 1) + row + 1) * (g.x.pixels + 1) + column + 1) * g.groups +
           group;
  }

  TFA_HOST_DEVICE int64_t count() const { return Number(slots.g.batch, -1, -1, 0); }

  TFA_HOST_DEVICE int64_t operator[](int64_t slot) const {
    const DeformGeometry& g = slots.g;
    const SampleSite site = slots.Site(slot);
    const SampleCell<W> cell = site.Cell(slots.by);
    const bool touches = cell.Has(g, 0) || cell.Has(g, 1) || cell.Has(g, 2) || cell.Has(g, 3);
    return touches ? Number(site.image, cell.y.first, cell.x.first, site.group) : count();
  }

  TFA_HOST_DEVICE auto Around(int64_t item) const {
    const auto [pixel, group] = slots.by_groups.Split(item);
    const auto [line, column] = by_width.Split(pixel);
    const auto [image, row] = by_height.Split(line);
    const int64_t own = Number(image, row, column, group), left = slots.g.groups;
    const int64_t up = (slots.g.x.pixels + 1) * left;
    return [=](int corner) { return own - (corner >> 1) * up - (corner & 1) * left; };
  }

  TFA_HOST_DEVICE bool Weigh(int64_t slot, int corner, W& weight) const {
    const CellMember<W> member = members[slot];
    weight = member.mask * CornerWeight(corner, member.down, member.right);
    return true;
  }
};

template <typename Launcher, typename T>
struct DeformConvGpu {
  using W = Wide<T>;

  Launcher launcher;

  void Columns(const DeformGeometry& g, const T* images, Deformation<const W> by,
               T* columns) const {
    const SampleLanes lanes = SampleLanes::For(g.depth);
    WithChannelCount<T>(g.depth, images, columns, [&](auto size) {
      using Step = ColumnsStep<T, decltype(size)::value>;
      launcher.ForEach(g.samples() * lanes.count, Step{{g, by}, lanes, images, columns});
    });
  }

  void OffsetsGradient(const DeformGeometry& g, const T* images, Deformation<const W> by,
                       const T* upstream, Deformation<W> gradient) const {
    const SampleLanes lanes = SampleLanes::For(g.depth);
    auto* parts = launcher.template Scratch<SampleGradient<W>>(g.samples() * lanes.count);
    WithChannelCount<T>(g.depth, images, upstream, [&](auto size) {
      using Step = LaneGradientStep<T, decltype(size)::value>;
      launcher.ForEach(g.samples() * lanes.count, Step{{g, by}, lanes, images, upstream, parts});
    });
    launcher.ForEach(g.samples(), SumLanesStep<W>{lanes.count, parts, gradient});
  }

  void ImagesGradient(const DeformGeometry& g, Deformation<const W> by, const T* upstream,
                      W* gradient) const {
    auto* members = launcher.template Scratch<CellMember<W>>(g.samples());
    launcher.ForEach(g.samples(), CellMemberStep<W>{{g, by}, members});
    const GatherSizes sizes{1, g.samples(), g.batch * g.image_size() / g.depth, g.depth};
    GatherGradient(launcher, DeformCells<W>{{g, by}, members}, sizes,
                   Sharing<ChannelShare<>>{g.depth}, upstream, gradient);
  }
};

}  // namespace tfa
