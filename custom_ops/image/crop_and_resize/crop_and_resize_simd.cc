#include <tuple>

#include "custom_ops/image/crop_and_resize/crop_and_resize_cpu.h"
#include "custom_ops/image/crop_and_resize/crop_and_resize_simd_order.h"
#include "custom_ops/image/crop_and_resize/crop_and_resize_simd_spread.h"
#include "custom_ops/runtime/simd/rows.h"

namespace tfa {
namespace {

// The column taps of one box at a time, which all rows of its crop share.
template <typename W>
class ColumnTaps {
 public:
  ColumnTaps(const CropGeometry& g, Boxes<W> boxes) : g_(g), boxes_(boxes) {}

  const Tap<W>* Of(int64_t box) {
    if (box != box_) Fill(box);
    return taps_.data();
  }

 private:
  __attribute__((noinline)) void Fill(int64_t box) {
    const Axis<W> columns = ColumnsOf(g_, boxes_, box);
    taps_.resize(g_.crop_width);
    for (int64_t x = 0; x < g_.crop_width; ++x) taps_[x] = columns[x];
    box_ = box;
  }

  const CropGeometry& g_;
  Boxes<W> boxes_;
  int64_t box_ = -1;
  std::vector<Tap<W>> taps_;
};

// One row of a crop that is inside the image, and the two rows of the image around it.
template <typename T, typename W = Wide<T>>
struct SampledRow {
  const T *top, *bottom;
  W down;
  const Tap<W>* taps;
  int64_t samples;
  bool is_last;  // Whether `bottom` ends the batch.

  // Whether three channels of sample x may be read and written as four.
  TFA_INLINE bool HasSlack(int64_t x) const { return !is_last && x + 1 < samples; }

  template <typename V>
  TFA_INLINE Cell<V, W> CellAt(Tap<W> tap, int64_t channels, int64_t channel) const {
    const int64_t left = tap.low * channels + channel, right = tap.high * channels + channel;
    return {LoadAs<V>(top + left),
            LoadAs<V>(top + right),
            LoadAs<V>(bottom + left),
            LoadAs<V>(bottom + right),
            down,
            tap.fraction};
  }
};

// Calls `inside(index, row)` or `outside(index)` for each row of each crop.
template <typename T, typename Inside, typename Outside>
void ForEachRow(const Threads& threads, const CropGeometry& g, const T* image, Boxes<Wide<T>> boxes,
                const Inside& inside, const Outside& outside) {
  // A block computes its box's column taps anew, which a few rows must share to be worth it.
  const int64_t block = std::max<int64_t>(8, BlockFor(g.crop_width * g.channels));
  // With few channels the time goes into arithmetic, and sorting does not pay.
  std::optional<RowOrder> order;
  if (g.channels >= 16) order.emplace(g, boxes);
  threads.For(g.boxes * g.crop_height, order ? 4 * block : block, [&](int64_t begin, int64_t end) {
    ColumnTaps<Wide<T>> columns(g, boxes);
    for (int64_t place = begin; place < end; ++place) {
      const int64_t i = order ? (*order)[place] : place;
      const int64_t box = i / g.crop_height, stride = g.width * g.channels;
      const auto tap = RowsOf(g, boxes, box)[i % g.crop_height];
      if (tap.inside()) {
        const int64_t first = boxes.images[box] * g.height;
        const T* pixels = image + first * stride;
        inside(i, SampledRow<T>{pixels + tap.low * stride, pixels + tap.high * stride, tap.fraction,
                                columns.Of(box), g.crop_width,
                                first + tap.high + 1 == g.batch * g.height});
      } else {
        outside(i);
      }
    }
  });
}

template <bool kNearest, typename T, typename W, typename Channels>
__attribute__((flatten, noinline)) void SampleRow(const SampledRow<T> row, Channels channels,
                                                  W fill, W* out) {
  for (int64_t x = 0; x < row.samples; ++x, out += channels) {
    const Tap<W> tap = row.taps[x];
    const auto sample = [&](int64_t channel, auto lanes) {
      const auto cell = row.template CellAt<decltype(lanes)>(tap, channels, channel);
      StoreAs(kNearest ? cell.top_left : cell.Value(), out + channel);
    };
    if (!tap.inside()) {
      std::fill_n(out, int64_t{channels}, fill);
    } else if (channels == 3 && row.HasSlack(x)) {
      // The next sample overwrites the fourth lane.
      sample(0, Vec<W, 4>{});
    } else {
      ForColumns<T>(channels, sample);
    }
  }
}

template <typename T, typename W, typename Channels>
__attribute__((flatten, noinline)) Pull<W> PullOfRow(const SampledRow<T> row, Channels channels,
                                                     const W* gradients) {
  std::tuple<Pull<Vec<W>>, Pull<Vec<W, 4>>, Pull<W>> pulls;
  Pull<Vec<W, 4>> three;
  for (int64_t x = 0; x < row.samples; ++x, gradients += channels) {
    const Tap<W> tap = row.taps[x];
    if (!tap.inside()) continue;
    const W progress = Progress<W>(x, row.samples);
    if (channels == 3 && row.HasSlack(x)) {
      using V = Vec<W, 4>;
      three.Add(LoadAs<V>(gradients), row.template CellAt<V>(tap, channels, 0), progress);
      continue;
    }
    ForColumns<T>(channels, [&](int64_t channel, auto lanes) {
      using V = decltype(lanes);
      constexpr int kSlot = kLaneCount<V> == kLanes<T> ? 0 : kLaneCount<V> == 4 ? 1 : 2;
      std::get<kSlot>(pulls).Add(LoadAs<V>(gradients + channel),
                                 row.template CellAt<V>(tap, channels, channel), progress);
    });
  }
  const auto& [whole, four, one] = pulls;
  const auto total = [](auto whole, auto four, auto three, W one) {
    return SumLanes(whole) + SumLanes(four) + (three[0] + three[1] + three[2]) + one;
  };
  return {total(whole.y, four.y, three.y, one.y), total(whole.x1, four.x1, three.x1, one.x1),
          total(whole.x2, four.x2, three.x2, one.x2)};
}

}  // namespace

template <Isa kIsa, typename T>
void CropAndResizeCpu<kIsa, T>::Forward(const CropGeometry& g, const T* image, Boxes<W> boxes,
                                        W fill, W* crops) const {
  const int64_t stride = g.crop_width * g.channels;
  const auto inside = [&](int64_t i, const SampledRow<T>& row) {
    WithChannels(g.channels, [&](auto channels) {
      if (g.nearest) return SampleRow<true>(row, channels, fill, crops + i * stride);
      SampleRow<false>(row, channels, fill, crops + i * stride);
    });
  };
  ForEachRow(threads, g, image, boxes, inside,
             [&](int64_t i) { std::fill_n(crops + i * stride, stride, fill); });
}

template <Isa kIsa, typename T>
void CropAndResizeCpu<kIsa, T>::BoxesGradient(const CropGeometry& g, const T* image, Boxes<W> boxes,
                                              const W* gradients, W* boxes_gradient) const {
  std::vector<Pull<W>> pulls(g.boxes * g.crop_height);
  const auto inside = [&](int64_t i, const SampledRow<T>& row) {
    WithChannels(g.channels, [&](auto channels) {
      pulls[i] = PullOfRow(row, channels, gradients + i * g.crop_width * g.channels);
    });
  };
  ForEachRow(threads, g, image, boxes, inside, [](int64_t) {});
  const SumPullsStep<W> sum{g, pulls.data(), 1, boxes_gradient};
  for (int64_t box = 0; box < g.boxes; ++box) sum(box);
}

template <Isa kIsa, typename T>
void CropAndResizeCpu<kIsa, T>::ImageGradient(const CropGeometry& g, Boxes<W> boxes,
                                              const W* gradients, W* image_gradient) const {
  SpreadCrops<ColumnTaps<W>>(threads, g, boxes, gradients, image_gradient);
}

#define TFA_INSTANTIATE_READERS(T)                                                                 \
  template void CropAndResizeCpu<kThisIsa, T>::Forward(const CropGeometry&, const T*, Boxes<W>, W, \
                                                       W*) const;                                  \
  template void CropAndResizeCpu<kThisIsa, T>::BoxesGradient(const CropGeometry&, const T*,        \
                                                             Boxes<W>, const W*, W*) const

TFA_INSTANTIATE_READERS(uint8_t);
TFA_INSTANTIATE_READERS(Half);
TFA_INSTANTIATE_READERS(BFloat16);
template struct CropAndResizeCpu<kThisIsa, float>;
template struct CropAndResizeCpu<kThisIsa, double>;

}  // namespace tfa
