// The GPU's algorithms, with the methods of RnntCpu. Each reads the logits once, with neighbouring
// threads on neighbouring packs.
#pragma once

#include "custom_ops/losses/rnnt/rnnt_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"

namespace tfa {

// The logits, cut into packs that start anew with each node. Alignment changes no bit of a result.
template <typename T>
struct PackedLogits {
  static constexpr int kSize = Pack<T>::kSize;

  struct Place {
    int64_t example, t, u;
  };

  RnntBatch batch;
  const T* logits;
  bool aligned;
  int64_t packs = CeilDiv(batch.words, kSize);
  Divisor by_columns{batch.columns}, by_frames{batch.frames};

  TFA_HOST_DEVICE Place PlaceOf(int64_t node) const {
    const auto row = by_columns.Split(node), example = by_frames.Split(row.quotient);
    return {example.quotient, example.remainder, row.remainder};
  }

  TFA_HOST_DEVICE bool IsPadding(const Place& at) const {
    return at.u >= batch.Width(at.example, at.t);
  }

  // Beyond the node's logits it gives minus infinity.
  TFA_HOST_DEVICE void Load(int64_t node, int64_t word, Wide<T> (&values)[kSize]) const {
    const T* from = logits + node * batch.words + word;
    if (aligned) {
      const auto pack = Pack<T>::Load(from);
      TFA_UNROLL
      for (int k = 0; k < kSize; ++k) values[k] = Widen(pack.values[k]);
    } else {
      constexpr Wide<T> kNothing = -std::numeric_limits<Wide<T>>::infinity();
      TFA_UNROLL
      for (int k = 0; k < kSize; ++k)
        values[k] = word + k < batch.words ? Widen(from[k]) : kNothing;
    }
  }
};

// The sum of exp(logit - peak) over some logits, of which `peak` is the largest.
template <typename W>
struct SoftmaxPart {
  W peak = std::numeric_limits<W>::lowest(), sum = 0;

  TFA_HOST_DEVICE void RaiseTo(W higher) {
    sum *= std::exp(peak - higher);
    peak = higher;
  }
};

// One of the `lanes` parts of a node, which take its packs by turns.
template <typename T, typename W = Wide<T>>
struct SoftmaxPartStep {
  PackedLogits<T> logits;
  int64_t lanes;
  SoftmaxPart<W>* parts;
  Divisor by_lanes{lanes};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    constexpr int kSize = Pack<T>::kSize;
    const auto split = by_lanes.Split(step);
    if (logits.IsPadding(logits.PlaceOf(split.quotient))) return;
    SoftmaxPart<W> part;
    for (int64_t pack = split.remainder; pack < logits.packs; pack += lanes) {
      W values[kSize], peak = part.peak;
      logits.Load(split.quotient, pack * kSize, values);
      TFA_UNROLL
      for (int k = 0; k < kSize; ++k) peak = std::fmax(peak, values[k]);
      part.RaiseTo(peak);
      TFA_UNROLL
      for (int k = 0; k < kSize; ++k) part.sum += std::exp(values[k] - peak);
    }
    parts[step] = part;
  }
};

// One node, from its parts.
template <typename T, typename W = Wide<T>>
struct NodeStep {
  PackedLogits<T> logits;
  int64_t lanes;
  const SoftmaxPart<W>* parts;
  RnntNode<W>* nodes;

  TFA_HOST_DEVICE void operator()(int64_t node) const {
    const RnntBatch& batch = logits.batch;
    const auto at = logits.PlaceOf(node);
    if (logits.IsPadding(at)) {
      nodes[node] = {};
      return;
    }
    const SoftmaxPart<W>* own = parts + node * lanes;
    W peak = own[0].peak, sum = 0;
    for (int64_t i = 1; i < lanes; ++i) peak = std::fmax(peak, own[i].peak);
    for (int64_t i = 0; i < lanes; ++i) sum += own[i].sum * std::exp(own[i].peak - peak);
    nodes[node] = RnntNode<W>::Of(logits.logits + node * batch.words, batch.blank,
                                  batch.Label(at.example, at.u), peak, sum);
  }
};

// One pack of the gradient.
template <typename T, typename W = Wide<T>>
struct LogitGradientStep {
  PackedLogits<T> logits;
  const RnntNode<W>* nodes;
  const W* d_losses;
  T* d_logits;
  Divisor by_packs{logits.packs};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    constexpr int kSize = Pack<T>::kSize;
    const RnntBatch& batch = logits.batch;
    const auto split = by_packs.Split(step);
    const int64_t word = split.remainder * kSize;
    const RnntNode<W> node = nodes[split.quotient];
    Pack<T> result = {};
    if (!node.IsUnused()) {
      W values[kSize];
      logits.Load(split.quotient, word, values);
      const auto at = logits.PlaceOf(split.quotient);
      const int64_t blank = batch.blank - word, label = batch.Label(at.example, at.u) - word;
      const W upstream = d_losses[at.example];
      TFA_UNROLL
      for (int k = 0; k < kSize; ++k) {
        const W taken = k == blank ? node.blank : k == label ? node.label : 0;
        result.values[k] =
            Narrow<T>(upstream * (node.scale * std::exp(values[k] - node.peak) - taken));
      }
    }
    T* to = d_logits + split.quotient * batch.words + word;
    if (logits.aligned) return result.Store(to);
    TFA_UNROLL
    for (int k = 0; k < kSize; ++k) {
      if (word + k < batch.words) to[k] = result.values[k];
    }
  }
};

template <typename Launcher, typename T>
struct RnntGpu {
  using W = Wide<T>;

  Launcher launcher;

  void Forward(const RnntBatch& batch, const T* logits, W* losses, RnntNode<W>* nodes) const {
    const PackedLogits<T> packed{batch, logits, IsAligned(batch, logits)};
    // With eight packs or more in each, the parts take a small fraction of the logits' memory.
    const int64_t lanes = std::clamp<int64_t>(packed.packs / 8, 1, 32);
    auto* parts = launcher.template Scratch<SoftmaxPart<W>>(batch.nodes() * lanes);
    double* alphas = launcher.template Scratch<double>(batch.size * 2 * batch.columns);
    launcher.ForEach(batch.nodes() * lanes, SoftmaxPartStep<T>{packed, lanes, parts});
    launcher.ForEach(batch.nodes(), NodeStep<T>{packed, lanes, parts, nodes});
    launcher.ForEachTeam(batch.size, std::min(batch.frames, batch.columns),
                         RnntSweeps<W>{batch, nodes, alphas, losses});
  }

  void Backward(const RnntBatch& batch, const T* logits, const RnntNode<W>* nodes,
                const W* d_losses, T* d_logits) const {
    const PackedLogits<T> packed{batch, logits,
                                 IsAligned(batch, logits) && IsAligned(batch, d_logits)};
    launcher.ForEach(batch.nodes() * packed.packs,
                     LogitGradientStep<T>{packed, nodes, d_losses, d_logits});
  }

  static bool IsAligned(const RnntBatch& batch, const T* first) {
    return batch.words % Pack<T>::kSize == 0 && Pack<T>::StartsAt(first);
  }
};

}  // namespace tfa
