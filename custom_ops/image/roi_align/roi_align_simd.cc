#include "custom_ops/image/crop_and_resize/crop_and_resize_simd_spread.h"
#include "custom_ops/image/roi_align/roi_align_cpu.h"

namespace tfa {
namespace {

template <typename W>
struct Term {
  int64_t pixel;
  W weight;
};

template <typename W>
void AppendTerms(const Bin<W>& bin, std::vector<Term<W>>& terms) {
  bin.ForEachPixel([&](int64_t pixel, W weight) { terms.push_back({pixel, weight}); });
}

// A Bin whose weights have been worked out.
template <typename W>
struct WeighedBin {
  const Term<W>*begin, *end;

  template <typename Visit>
  TFA_INLINE void ForEachPixel(const Visit& visit) const {
    for (const Term<W>* term = begin; term != end; ++term) visit(term->pixel, term->weight);
  }
};

// The columns of one box at a time, which all its rows share.
template <typename W>
class WeighedColumns {
 public:
  WeighedColumns(const RoiGeometry& g, Boxes<W> boxes)
      : g_(g), boxes_(boxes), starts_(g.crop_width + 1), bins_(g.crop_width) {}

  const WeighedBin<W>* Of(int64_t box) {
    if (box != box_) Fill(box);
    return bins_.data();
  }

 private:
  __attribute__((noinline)) void Fill(int64_t box) {
    const Bins<W> columns = ColumnsOf(g_, boxes_, box);
    terms_.clear();
    for (int64_t x = 0; x < g_.crop_width; ++x) {
      AppendTerms(columns[x], terms_);
      starts_[x + 1] = terms_.size();
    }
    for (int64_t x = 0; x < g_.crop_width; ++x)
      bins_[x] = {terms_.data() + starts_[x], terms_.data() + starts_[x + 1]};
    box_ = box;
  }

  const RoiGeometry& g_;
  Boxes<W> boxes_;
  int64_t box_ = -1;
  std::vector<Term<W>> terms_;
  std::vector<int64_t> starts_;
  std::vector<WeighedBin<W>> bins_;
};

template <typename T, typename W>
void PoolRow(const RoiGeometry& g, const T* image, WeighedBin<W> row, const WeighedBin<W>* columns,
             T* out) {
  const int64_t channels = g.channels, stride = g.width * channels;
  WithVector<T>(channels, [&](auto lanes) {
    for (int64_t x = 0; x < g.crop_width; ++x) {
      const auto terms = [=, column = columns[x]](const auto& add) {
        row.ForEachPixel([&](int64_t y, W down) {
          column.ForEachPixel([&](int64_t pixel, W across) {
            add(image + y * stride + pixel * channels, down * across);
          });
        });
      };
      WeightedSum<decltype(lanes)>(terms, channels, W{1}, out + x * channels);
    }
  });
}

}  // namespace

template <Isa kIsa, typename T>
void RoiAlignCpu<kIsa, T>::Forward(const RoiGeometry& g, const T* images, Boxes<W> boxes,
                                   T* output) const {
  const int64_t stride = g.crop_width * g.channels, image_size = g.height * g.width * g.channels;
  // Sorted rows each weigh their columns anew, which only many channels repay.
  std::optional<RowOrder> order;
  if (g.channels >= 128) order.emplace(g, boxes);
  const int64_t block = std::max<int64_t>(order ? 64 : 8, BlockFor(16 * stride));
  threads.For(g.boxes * g.crop_height, block, [&](int64_t begin, int64_t end) {
    WeighedColumns<W> columns(g, boxes);
    std::vector<Term<W>> lines;
    for (int64_t place = begin; place < end; ++place) {
      const int64_t row = order ? (*order)[place] : place, box = row / g.crop_height;
      lines.clear();
      AppendTerms(RowsOf(g, boxes, box)[row % g.crop_height], lines);
      PoolRow(g, images + boxes.images[box] * image_size,
              WeighedBin<W>{lines.data(), lines.data() + lines.size()}, columns.Of(box),
              output + row * stride);
    }
  });
}

template <Isa kIsa, typename T>
void RoiAlignCpu<kIsa, T>::Gradient(const RoiGeometry& g, Boxes<W> boxes, const W* gradients,
                                    W* images_gradient) const {
  SpreadCrops<WeighedColumns<W>>(threads, g, boxes, gradients, images_gradient);
}

template void RoiAlignCpu<kThisIsa, Half>::Forward(const RoiGeometry&, const Half*, Boxes<W>,
                                                   Half*) const;
template void RoiAlignCpu<kThisIsa, BFloat16>::Forward(const RoiGeometry&, const BFloat16*,
                                                       Boxes<W>, BFloat16*) const;
template struct RoiAlignCpu<kThisIsa, float>;
template struct RoiAlignCpu<kThisIsa, double>;

}  // namespace tfa
