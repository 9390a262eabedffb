// The GPU's algorithms, with the methods of DeformConvCpu. Each output has one writer and a fixed
// order, and neighbouring threads take neighbouring channels.
#pragma once

#include "custom_ops/image/deform_conv/deform_conv_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/algorithms/sort.h"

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

// Cells are numbered by image, row, column and offset group, from row and column -1.
TFA_HOST_DEVICE int64_t CellNumber(const DeformGeometry& g, int64_t image, int64_t row,
                                   int64_t column, int64_t group) {
  return ((image * (g.y.pixels + 1) + row + 1) * (g.x.pixels + 1) + column + 1) * g.groups + group;
}

TFA_HOST_DEVICE int64_t CellCount(const DeformGeometry& g) {
  return CellNumber(g, g.batch, -1, -1, 0);
}

// The number of each slot's cell. Samples that touch no pixel come last.
template <typename W>
struct CellKeys {
  Slots<W> slots;

  TFA_HOST_DEVICE int64_t operator[](int64_t slot) const {
    const DeformGeometry& g = slots.g;
    const SampleSite site = slots.Site(slot);
    const SampleCell<W> cell = site.Cell(slots.by);
    const bool touches = cell.Has(g, 0) || cell.Has(g, 1) || cell.Has(g, 2) || cell.Has(g, 3);
    return touches ? CellNumber(g, site.image, cell.y.first, cell.x.first, site.group)
                   : CellCount(g);
  }
};

// All that the pixels of its cell need to know of a sample.
template <typename W>
struct alignas(16) CellMember {
  W down, right, mask;
  uint32_t slot;
};

// The samples in the order of their cells.
template <typename W>
struct CellIndex {
  uint32_t* starts;  // Where each cell's members begin, and then where the last one's end.
  CellMember<W>* members;
};

// One of the sorted samples, or one cell.
template <typename W>
struct CellIndexStep {
  Sorted<CellKeys<W>> sorted;
  int64_t samples;
  CellIndex<W> index;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    if (const int64_t cell = i - samples; cell >= 0) {
      index.starts[cell] = Bisect(0, samples, [&](int64_t k) { return sorted.KeyAt(k) >= cell; });
      return;
    }
    const Slots<W>& slots = sorted.keys.slots;
    const SampleCell<W> cell = slots.Site(sorted.order[i]).Cell(slots.by);
    index.members[i] = {cell.y.fraction, cell.x.fraction, cell.mask, sorted.order[i]};
  }
};

// A few channels of one pixel: sums over the members of the four cells that hold it.
template <typename T, int kSize, typename W = Wide<T>>
struct PixelGradientStep {
  DeformGeometry g;
  CellIndex<W> index;
  const T* upstream;
  W* gradient;
  Divisor by_steps{g.depth / kSize}, by_groups{g.groups};
  Divisor by_width{g.x.pixels}, by_height{g.y.pixels};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto [item, part] = by_steps.Split(step);
    const auto [pixel, group] = by_groups.Split(item);
    const auto [line, column] = by_width.Split(pixel);
    const auto [image, row] = by_height.Split(line);
    W sums[kSize] = {};
    TFA_UNROLL
    for (int k = 0; k < 4; ++k) {
      const int64_t cell = CellNumber(g, image, row - (k >> 1), column - (k & 1), group);
      for (uint32_t m = index.starts[cell], end = index.starts[cell + 1]; m < end; ++m) {
        const CellMember<W> member = index.members[m];
        const auto given = Channels<T, kSize>::At(upstream + member.slot * g.depth + part * kSize);
        const W weight = member.mask * CornerWeight(k, member.down, member.right);
        TFA_UNROLL
        for (int i = 0; i < kSize; ++i) sums[i] += weight * Widen(given.values[i]);
      }
    }
    TFA_UNROLL
    for (int i = 0; i < kSize; ++i) gradient[step * kSize + i] = sums[i];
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

  // Sorting the samples by cell turns the scatter into a gather.
  void ImagesGradient(const DeformGeometry& g, Deformation<const W> by, const T* upstream,
                      W* gradient) const {
    const int64_t samples = g.samples(), keys = CellCount(g) + 1;
    const auto sorted = SortOnDevice(launcher, CellKeys<W>{{g, by}}, samples, keys);
    const CellIndex<W> index{launcher.template Scratch<uint32_t>(keys),
                             launcher.template Scratch<CellMember<W>>(samples)};
    launcher.ForEach(samples + keys, CellIndexStep<W>{sorted, samples, index});
    WithChannelCount<T>(g.depth, upstream, upstream, [&](auto size) {
      constexpr int kSize = decltype(size)::value;
      launcher.ForEach(g.batch * g.image_size() / kSize,
                       PixelGradientStep<T, kSize>{g, index, upstream, gradient});
    });
  }
};

}  // namespace tfa
