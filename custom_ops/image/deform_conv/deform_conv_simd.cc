#include <numeric>

#include "custom_ops/image/deform_conv/deform_conv_cpu.h"
#include "custom_ops/image/deform_conv/deform_conv_simd_sites.h"
#include "custom_ops/runtime/simd/streaming.h"

namespace tfa {
namespace {

// What finding a sample's cell costs, in units of the work on one channel.
constexpr int64_t kCellCost = 32;

template <typename Visit>
void ForAllSites(const Threads& threads, const DeformGeometry& g, const Visit& visit) {
  threads.For(g.positions(), BlockFor(g.taps() * (g.channels + g.groups * kCellCost) / 4),
              [&](int64_t begin, int64_t end) { ForEachSite(g, begin, end, visit); });
}

}  // namespace

template <Isa kIsa, typename T>
void DeformConvCpu<kIsa, T>::Columns(const DeformGeometry& g, const T* images,
                                     Deformation<const W> by, T* columns) const {
  const std::vector<T> zeros(g.depth);
  WithVector<T>(g.depth, [&](auto lanes) {
    using V = decltype(lanes);
    ForAllSites(
        threads, g, [=, zeros = zeros.data()](const auto& g, const SampleSite& site, int64_t) {
          Sample<T>(g, site, images, by, zeros).template Blend<V>(columns + site.slot * g.depth);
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
    ForAllSites(
        threads, g, [=, zeros = zeros.data()](const auto& g, const SampleSite& site, int64_t) {
          const Sample<T> sample(g, site, images, by, zeros);
          sample.template Gradient<V>(upstream + site.slot * g.depth).Store(gradient, site.sample);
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
    const auto spread = [=](const DeformGeometry& g, const SampleSite& site, int64_t) {
      const int64_t first = Displace(site.row, by.offsets[2 * site.sample]).first;
      if (first + 1 < top || first >= bottom) return;
      const SampleCell<W> cell = site.Cell(by);
      const T* from = upstream + site.slot * g.depth;
      Fetch(from + kFetchAhead<T>, g.depth);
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
