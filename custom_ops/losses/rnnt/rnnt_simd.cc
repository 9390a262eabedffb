// The softmax of each node and its gradient. The last vector of a node's logits ends with them, and
// so may overlap the one before.
#include "custom_ops/losses/rnnt/rnnt_cpu.h"
#include "custom_ops/runtime/simd/rows.h"

namespace tfa {
namespace {

struct Alone {
  template <typename Visit>
  TFA_INLINE void ForEach(int64_t count, const Visit& visit) const {
    for (int64_t i = 0; i < count; ++i) visit(i);
  }
};

// It passes over NaN, and is finite even if all logits are minus infinity.
template <typename V, typename T>
TFA_INLINE Wide<T> Peak(const T* logits, int64_t words) {
  const int64_t last = words - kLaneCount<V>;
  V peak = Max(Splat<V>(std::numeric_limits<Wide<T>>::lowest()), LoadAs<V>(logits + last));
  for (int64_t i = 0; i < last; i += kLaneCount<V>) peak = Max(peak, LoadAs<V>(logits + i));
  return LargestLane(peak);
}

// Meanwhile it fetches `upcoming`, so that arithmetic and memory work at once.
template <typename V, typename T>
TFA_INLINE Wide<T> SumOfExp(const T* logits, int64_t words, Wide<T> peak, const T* upcoming) {
  constexpr int kStep = kLaneCount<V>;
  V sum = {};
  int64_t i = 0;
  for (; i + kStep <= words; i += kStep) {
    __builtin_prefetch(upcoming + i);
    sum += Exp(LoadAs<V>(logits + i) - peak);
  }
  if constexpr (kStep > 1) {
    if (i < words) {
      const auto fresh = LaneNumbers<V>() >= static_cast<Lane<V>>(i + kStep - words);
      sum += fresh ? Exp(LoadAs<V>(logits + words - kStep) - peak) : V{};
    }
  }
  return SumLanes(sum);
}

// It reads each logit before it writes that one's gradient.
template <typename V, typename T>
TFA_INLINE void NodeGradient(const T* logits, int64_t words, int64_t blank, int64_t label,
                             const RnntNode<Wide<T>> node, Wide<T> upstream, const T* upcoming,
                             T* d_logits) {
  const Wide<T> scale = upstream * node.scale;
  const auto spread = [&](auto x) { return scale * Exp(x - node.peak); };
  const Wide<T> d_blank = spread(LoadOne(logits + blank)) - upstream * node.blank;
  const Wide<T> d_label = label < 0 ? 0 : spread(LoadOne(logits + label)) - upstream * node.label;
  const int64_t last = words - kLaneCount<V>;
  const V d_last = spread(LoadAs<V>(logits + last));
  for (int64_t i = 0; i < last; i += kLaneCount<V>) {
    __builtin_prefetch(upcoming + i);
    StoreAs(spread(LoadAs<V>(logits + i)), d_logits + i);
  }
  StoreAs(d_last, d_logits + last);
  d_logits[blank] = Narrow<T>(d_blank);
  if (label >= 0) d_logits[label] = Narrow<T>(d_label);
}

// Calls `visit(V{}, node, example, u)` for the nodes that are not padding, and `clear(node, count)`
// for the others.
template <typename T, typename Visit, typename Clear>
void ForNodes(const Threads& threads, const RnntBatch& batch, const Visit& visit,
              const Clear& clear) {
  const int64_t block = BlockFor(batch.columns * (batch.words / 2 + 20));
  threads.For(batch.size * batch.frames, block, [&](int64_t begin, int64_t end) {
    WithVector<T>(batch.words, [&](auto vector) {
      for (int64_t row = begin; row < end; ++row) {
        const int64_t example = row / batch.frames, first = row * batch.columns;
        const int64_t width = batch.Width(example, row % batch.frames);
        for (int64_t u = 0; u < width; ++u) visit(vector, first + u, example, u);
        clear(first + width, batch.columns - width);
      }
    });
  });
}

}  // namespace

template <Isa kIsa, typename T>
void RnntCpu<kIsa, T>::Forward(const RnntBatch& batch, const T* logits, W* losses,
                               RnntNode<W>* nodes) const {
  const int64_t words = batch.words, last = batch.nodes() - 1;
  ForNodes<T>(
      threads, batch,
      [&](auto vector, int64_t node, int64_t example, int64_t u) {
        using V = decltype(vector);
        const T* own = logits + node * words;
        const W peak = Peak<V>(own, words);
        const W sum = SumOfExp<V>(own, words, peak, logits + std::min(node + 2, last) * words);
        nodes[node] = RnntNode<W>::Of(own, batch.blank, batch.Label(example, u), peak, sum);
      },
      [&](int64_t node, int64_t count) { std::fill_n(nodes + node, count, RnntNode<W>{}); });

  std::vector<double> alphas(batch.size * 2 * batch.columns);
  const RnntSweeps<W> sweeps{batch, nodes, alphas.data(), losses};
  const int64_t block = CeilDiv(BlockFor(50), batch.frames * batch.columns + 1);
  threads.For(batch.size, block, [&](int64_t begin, int64_t end) {
    for (int64_t example = begin; example < end; ++example) sweeps(example, Alone{});
  });
}

template <Isa kIsa, typename T>
void RnntCpu<kIsa, T>::Backward(const RnntBatch& batch, const T* logits, const RnntNode<W>* nodes,
                                const W* d_losses, T* d_logits) const {
  const int64_t words = batch.words, last = batch.nodes() - 1;
  const auto clear = [&](int64_t node, int64_t count) {
    memset(d_logits + node * words, 0, count * words * sizeof(T));
  };
  ForNodes<T>(
      threads, batch,
      [&](auto vector, int64_t node, int64_t example, int64_t u) {
        if (nodes[node].IsUnused()) return clear(node, 1);
        NodeGradient<decltype(vector)>(
            logits + node * words, words, batch.blank, batch.Label(example, u), nodes[node],
            d_losses[example], logits + std::min(node + 2, last) * words, d_logits + node * words);
      },
      clear);
}

template struct RnntCpu<kThisIsa, Half>;
template struct RnntCpu<kThisIsa, BFloat16>;
template struct RnntCpu<kThisIsa, float>;
template struct RnntCpu<kThisIsa, double>;

}  // namespace tfa
