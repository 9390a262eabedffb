#include <numeric>

#include "custom_ops/image/deform_conv/deform_conv_cpu.h"
#include "custom_ops/runtime/simd/rows.h"

namespace tfa {
namespace {

// What finding a sample's cell costs, in units of the work on one channel.
constexpr int64_t kCellCost = 32;

// Calls `visit(site)` for each sample of a range of output positions, in order. The copies tell the
// compiler that no store changes the sizes.
template <typename Visit>
__attribute__((flatten, noinline)) void ForEachSite(const DeformGeometry g, int64_t begin,
                                                    int64_t end, const Visit visit) {
  int64_t sample = begin * g.groups * g.taps();
  for (int64_t position = begin; position < end; ++position) {
    const int64_t line = position / g.x.outputs, column = position % g.x.outputs;
    const int64_t image = line / g.y.outputs, row = line % g.y.outputs;
    for (int64_t group = 0; group < g.groups; ++group) {
      int64_t slot = position * g.taps() * g.groups + group;
      for (int64_t i = 0; i < g.y.taps; ++i) {
        for (int64_t j = 0; j < g.x.taps; ++j, ++sample, slot += g.groups)
          visit(g,
                SampleSite{sample, image, group, g.y.Origin(row, i), g.x.Origin(column, j), slot});
      }
    }
  }
}

template <typename Visit>
void ForAllSites(const Threads& threads, const DeformGeometry& g, const Visit& visit) {
  threads.For(g.positions(), BlockFor(g.taps() * (g.channels + g.groups * kCellCost) / 4),
              [&](int64_t begin, int64_t end) { ForEachSite(g, begin, end, visit); });
}

// The channels of the corners of a cell. Those that the image lacks are read from `zeros`.
template <typename T>
struct CornerRows {
  const T* rows[4];

  TFA_INLINE CornerRows(const DeformGeometry& g, const SampleCell<Wide<T>>& cell, const T* plane,
                        const T* zeros) {
    for (int k = 0; k < 4; ++k) rows[k] = cell.Has(g, k) ? plane + cell.Start(g, k) : zeros;
  }

  template <typename V>
  TFA_INLINE V At(int corner, int64_t channel) const {
    return LoadAs<V>(rows[corner] + channel);
  }
};

// Covers a row with vectors from WithVector. The last may overlap the one before.
template <typename V, typename Step>
TFA_INLINE void ForOverlappingVectors(int64_t width, const Step& step) {
  constexpr int kStep = kLaneCount<V>;
  // Knowing this, the compiler unrolls the loop instead of vectorising it.
  if (kStep == 1 && width > 3) __builtin_unreachable();
  for (int64_t channel = 0; channel + kStep < width; channel += kStep) step(channel);
  step(width - kStep);
}

}  // namespace

template <Isa kIsa, typename T>
void DeformConvCpu<kIsa, T>::Columns(const DeformGeometry& g, const T* images,
                                     Deformation<const W> by, T* columns) const {
  const std::vector<T> zeros(g.depth);
  WithVector<T>(g.depth, [&](auto lanes) {
    using V = decltype(lanes);
    ForAllSites(threads, g, [=, zeros = zeros.data()](const auto& g, const SampleSite& site) {
      const SampleCell<W> cell = site.Cell(by);
      const CornerRows<T> corners(g, cell, images + site.Plane(g), zeros);
      const W weights[] = {cell.Weight(0), cell.Weight(1), cell.Weight(2), cell.Weight(3)};
      T* to = columns + site.slot * g.depth;
      ForOverlappingVectors<V>(g.depth, [&](int64_t c) {
        V sum = weights[0] * corners.template At<V>(0, c);
        for (int k = 1; k < 4; ++k) sum += weights[k] * corners.template At<V>(k, c);
        StoreAs(sum, to + c);
      });
    });
  });
}

template <Isa kIsa, typename T>
void DeformConvCpu<kIsa, T>::OffsetsGradient(const DeformGeometry& g, const T* images,
                                             Deformation<const W> by, const T* upstream,
                                             Deformation<W> gradient) const {
  const std::vector<T> zeros(g.depth);
  WithVector<T>(g.depth, [&](auto lanes) {
    using V = decltype(lanes);
    ForAllSites(threads, g, [=, zeros = zeros.data()](const auto& g, const SampleSite& site) {
      const SampleCell<W> cell = site.Cell(by);
      const CornerRows<T> corners(g, cell, images + site.Plane(g), zeros);
      W dots[4];
      for (int k = 0; k < 4; ++k) {
        Dots<V, 1>(upstream + site.slot * g.depth, corners.rows[k], 0, g.depth,
                   [&](int, W dot) { dots[k] = dot; });
      }
      cell.Gradient(dots).Store(gradient, site.sample);
    });
  });
}

// Each band of an image's rows has one writer, which looks at all samples of that image. Every
// pixel sums its terms in the order of the samples, so the height of the bands, which follows the
// number of threads, does not change a bit.
template <Isa kIsa, typename T>
void DeformConvCpu<kIsa, T>::ImagesGradient(const DeformGeometry& g, Deformation<const W> by,
                                            const T* upstream, W* gradient) const {
  const int64_t positions = g.y.outputs * g.x.outputs, stride = g.x.pixels * g.channels;
  const int64_t cost = positions * g.taps() * g.channels + g.image_size();
  // The fewest that give each thread as many, since every band passes over all samples.
  const int64_t even = threads.count() / std::gcd<int64_t>(threads.count(), g.batch);
  const int64_t wanted = std::min({even, CeilDiv(4 * threads.count(), g.batch), 1 + (cost >> 16)});
  const int64_t height = CeilDiv(g.y.pixels, wanted), bands = CeilDiv(g.y.pixels, height);
  const auto fill_band = [&](int64_t image, int64_t top, int64_t bottom) {
    std::fill_n(gradient + image * g.image_size() + top * stride, (bottom - top) * stride, W{0});
    const auto spread = [=](const DeformGeometry& g, const SampleSite& site) {
      const int64_t first = Displace(site.row, by.offsets[2 * site.sample]).first;
      if (first + 1 < top || first >= bottom) return;
      const SampleCell<W> cell = site.Cell(by);
      const T* from = upstream + site.slot * g.depth;
      for (int k = first < top ? 2 : 0; k < (first + 1 < bottom ? 4 : 2); ++k) {
        if (!cell.Has(g, k)) continue;
        W* to = gradient + site.Plane(g) + cell.Start(g, k);
        const W weight = cell.Weight(k);
        ForColumns<T>(g.depth, [&](int64_t c, auto lanes) {
          using V = decltype(lanes);
          StoreAs(LoadAs<V>(to + c) + weight * LoadAs<V>(from + c), to + c);
        });
      }
    };
    ForEachSite(g, image * positions, (image + 1) * positions, spread);
  };
  threads.For(g.batch * bands, BlockFor(cost / bands), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t top = i % bands * height;
      fill_band(i / bands, top, std::min(top + height, g.y.pixels));
    }
  });
}

template struct DeformConvCpu<kThisIsa, Half>;
template struct DeformConvCpu<kThisIsa, BFloat16>;
template struct DeformConvCpu<kThisIsa, float>;
template struct DeformConvCpu<kThisIsa, double>;

}  // namespace tfa
