// The walk over the samples, and the work on the channels of one.
#pragma once

#include "custom_ops/image/deform_conv/deform_conv_math.h"
#include "custom_ops/runtime/simd/dots.h"

namespace tfa {
namespace {

// Calls `visit(g, site, position)` for each sample of a range of output positions, in order. The
// copies tell the compiler that no store changes the sizes.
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
                SampleSite{sample, image, group, g.y.Origin(row, i), g.x.Origin(column, j), slot},
                position);
      }
    }
  }
}

// Covers a row with vectors from WithVector. The last may overlap the one before.
template <typename V, typename Step>
TFA_INLINE void ForOverlappingVectors(int64_t width, const Step& step) {
  constexpr int kStep = kLaneCount<V>;
  // Knowing this, the compiler unrolls the loop instead of vectorising it.
  if (kStep == 1 && width > 3) __builtin_unreachable();
  for (int64_t channel = 0; channel + kStep < width; channel += kStep) step(channel);
  step(width - kStep);
}

// A cell, and the channels of its corners. Those that the image lacks are read from `zeros`. V must
// come from WithVector.
template <typename T, typename W = Wide<T>>
class Sample {
 public:
  TFA_INLINE Sample(const DeformGeometry& g, const SampleSite& site, const T* images,
                    Deformation<const W> by, const T* zeros)
      : cell_(site.Cell(by)), depth_(g.depth) {
    const T* plane = images + site.Plane(g);
    for (int k = 0; k < 4; ++k) corners_[k] = cell_.Has(g, k) ? plane + cell_.Start(g, k) : zeros;
  }

  template <typename V>
  TFA_INLINE void Blend(T* to) const {
    const W weights[] = {cell_.Weight(0), cell_.Weight(1), cell_.Weight(2), cell_.Weight(3)};
    ForOverlappingVectors<V>(depth_, [&](int64_t c) {
      V sum = weights[0] * LoadAs<V>(corners_[0] + c);
      for (int k = 1; k < 4; ++k) sum += weights[k] * LoadAs<V>(corners_[k] + c);
      StoreAs(sum, to + c);
    });
  }

  template <typename V>
  TFA_INLINE SampleGradient<W> Gradient(const T* upstream) const {
    const T* const rows[] = {upstream};
    W dots[4];
    AllDots<V>(rows, corners_, depth_, dots);
    return cell_.Gradient(dots);
  }

 private:
  SampleCell<W> cell_;
  int64_t depth_;
  const T* corners_[4];
};

}  // namespace
}  // namespace tfa
