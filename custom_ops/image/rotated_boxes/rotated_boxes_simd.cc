#include "custom_ops/image/rotated_boxes/rotated_boxes_cpu.h"
#include "custom_ops/image/rotated_boxes/rotated_boxes_simd_pairs.h"

namespace tfa {
namespace {

// About what a sine and a cosine cost, for BlockFor.
constexpr int64_t kReadCost = 32;

template <typename W>
BoxList<W> ListOf(const Threads& threads, const W* boxes, int64_t count) {
  BoxList<W> list(count);
  threads.For(count, BlockFor(kReadCost), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) list.Set(i, ReadBox(boxes, i));
  });
  return list;
}

template <typename W>
struct Upstream {
  W* sums;
  W gradient;
};

}  // namespace

template <Isa kIsa, typename W>
void RotatedBoxesCpu<kIsa, W>::Iou(const IouGeometry& g, const W* rows, const W* columns,
                                   W* iou) const {
  const BoxList<W> frames = ListOf(threads, columns, g.Total(g.columns));
  const auto finish = [](const BoxPair<Vec<W>>& pairs, W* const* places, int count) {
    for (int i = 0; i < count; ++i) *places[i] = pairs.iou()[i];
  };
  const int64_t width = g.columns.count;
  threads.For(g.batch * g.rows.count, BlockFor(width + kReadCost), [&](int64_t begin, int64_t end) {
    PairQueue<W, W*, decltype(finish)> queue(finish);
    std::fill(iou + begin * width, iou + end * width, W{0});
    for (int64_t line = begin; line < end; ++line) {
      const int64_t example = line / g.rows.count;
      const auto box = ReadBox(rows, g.rows.First(example) + line % g.rows.count);
      frames.ForEachNear(box, g.columns.First(example), width,
                         [&](int64_t j, const RotatedBox<W>& frame) {
                           queue.Push(box, frame, iou + line * width + j);
                         });
    }
    queue.Flush();
  });
}

template <Isa kIsa, typename W>
void RotatedBoxesCpu<kIsa, W>::IouGradient(const IouGeometry& g, const W* rows, const W* columns,
                                           const W* gradients, W* rows_gradient) const {
  const BoxList<W> frames = ListOf(threads, columns, g.Total(g.columns));
  const auto finish = [](const BoxPair<Vec<W>>& pairs, const Upstream<W>* upstream, int count) {
    const auto slopes = pairs.Slopes();
    for (int i = 0; i < count; ++i) {
      if (pairs.iou()[i] == 0) continue;
      for (int k = 0; k < kBoxSize; ++k)
        upstream[i].sums[k] += upstream[i].gradient * slopes.of[k][i];
    }
  };
  const int64_t partners = (g.rows.is_shared ? g.batch : 1) * g.columns.count;
  threads.For(g.Total(g.rows), BlockFor(partners + kReadCost), [&](int64_t begin, int64_t end) {
    PairQueue<W, Upstream<W>, decltype(finish)> queue(finish);
    std::fill(rows_gradient + begin * kBoxSize, rows_gradient + end * kBoxSize, W{0});
    for (int64_t i = begin; i < end; ++i) {
      const auto box = ReadBox(rows, i);
      const Range examples = g.ExamplesOf(i);
      for (int64_t example = examples.begin; example < examples.end; ++example) {
        const W* line = gradients + g.Place(example, i % g.rows.count, 0);
        frames.ForEachNear(box, g.columns.First(example), g.columns.count,
                           [&](int64_t j, const RotatedBox<W>& frame) {
                             const W gradient = line[j * g.columns.stride];
                             if (gradient != 0)
                               queue.Push(box, frame, {rows_gradient + i * kBoxSize, gradient});
                           });
      }
    }
    queue.Flush();
  });
}

// Candidates come off a heap, since often only the first few are needed, and meet the kept boxes.
template <Isa kIsa, typename W>
void RotatedBoxesCpu<kIsa, W>::Suppress(const SuppressionGeometry& g, SuppressionInputs<W> in,
                                        int32_t* selected) const {
  threads.For(g.batch, BlockFor(g.count * kReadCost), [&](int64_t begin, int64_t end) {
    bool is_suppressed = false;
    const auto finish = [&](const BoxPair<Vec<W>>& pairs, const bool*, int count) {
      for (int i = 0; i < count; ++i) is_suppressed |= pairs.iou()[i] > *in.iou_threshold;
    };
    PairQueue<W, bool, decltype(finish)> queue(finish);
    BoxList<W> kept(std::min(g.count, g.most));
    std::vector<int32_t> heap;
    for (int64_t example = begin; example < end; ++example) {
      const W* scores = in.scores + example * g.count;
      const auto is_later = [=](int32_t a, int32_t b) { return Outranks(scores, b, a); };
      heap.clear();
      for (int32_t i = 0; i < g.count; ++i) {
        if (scores[i] > *in.score_threshold) heap.push_back(i);
      }
      std::make_heap(heap.begin(), heap.end(), is_later);
      int32_t* chosen = selected + example * g.most;
      int64_t count = 0;
      for (; count < g.most && !heap.empty(); heap.pop_back()) {
        std::pop_heap(heap.begin(), heap.end(), is_later);
        const auto box = ReadBox(in.boxes, example * g.count + heap.back());
        is_suppressed = false;
        kept.ForEachNear(box, 0, count,
                         [&](int64_t, const RotatedBox<W>& frame) { queue.Push(box, frame, {}); });
        queue.Flush();
        if (is_suppressed) continue;
        kept.Set(count, box);
        chosen[count++] = heap.back();
      }
      std::fill(chosen + count, chosen + g.most, -1);
    }
  });
}

template struct RotatedBoxesCpu<kThisIsa, float>;
template struct RotatedBoxesCpu<kThisIsa, double>;

}  // namespace tfa
