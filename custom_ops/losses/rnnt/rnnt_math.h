// The transducer's lattice (Graves, 2012), for either device.
//
// A blank leads from node (t, u) to (t + 1, u), and a label to (t, u + 1). An alignment runs from
// (0, 0) to the last node and leaves that by a blank. The forward sweep sums over alignments, and
// notes what share of each node's sum came by each edge. The backward sweep then hands each node's
// posterior probability back in those shares, for which it needs no exp and no log.
#pragma once

#include "custom_ops/losses/rnnt/rnnt_geometry.h"

namespace tfa {

// All that the gradient needs to know of a node. Padding holds zeros.
template <typename W>
struct RnntNode {
  static constexpr int64_t kFields = 4;

  W peak;  // The largest logit.
  // At first the softmax is `scale * exp(logit - peak)`. In the end that is also multiplied by the
  // node's posterior probability.
  W scale;
  // The edges that leave: first their log-probabilities, then their shares, then their posteriors.
  W blank, label;

  // `sum` is that of exp(logit - peak). A node whose logits are all minus infinity is a dead end.
  template <typename T>
  TFA_HOST_DEVICE static RnntNode Of(const T* logits, int64_t blank, int64_t label, W peak, W sum) {
    if (sum == 0) sum = 1;
    const W log_sum = std::log(sum);
    return {peak, 1 / sum, Widen(logits[blank]) - peak - log_sum,
            label < 0 ? 0 : Widen(logits[label]) - peak - log_sum};
  }

  // Whether no alignment passes. The gradient is then zero, whatever the logits hold.
  TFA_HOST_DEVICE bool IsUnused() const { return scale == 0; }
};

// Both sweeps over one example. The nodes of a diagonal, where t + u is the same, do not depend on
// each other, so a team shares them.
template <typename W>
struct RnntSweeps {
  static constexpr double kImpossible = -std::numeric_limits<double>::infinity();

  RnntBatch batch;
  RnntNode<W>* nodes;
  // [size, 2, columns]: the log of each node's sum, for two diagonals that take turns. They are
  // doubles so that long sequences lose no digits.
  double* alphas;
  W* losses;

  template <typename Team>
  TFA_HOST_DEVICE void operator()(int64_t example, const Team& team) const {
    const int64_t last_t = batch.logit_lengths[example] - 1, last_u = batch.label_lengths[example];
    if (last_t < 0) {
      team.ForEach(1, [&](int64_t) { losses[example] = last_u > 0 ? -kImpossible : 0; });
      return;
    }
    const int64_t columns = batch.columns, last = last_t + last_u;
    RnntNode<W>* const own = nodes + example * batch.frames * columns;
    const auto alpha = [&](int64_t d) { return alphas + (2 * example + (d & 1)) * columns; };
    const auto along = [&](int64_t d, const auto& visit) {
      const int64_t first = d > last_t ? d - last_t : 0, end = (d < last_u ? d : last_u) + 1;
      team.ForEach(end - first, [&](int64_t i) { visit(d - first - i, first + i); });
    };

    for (int64_t d = 0; d <= last; ++d) {
      along(d, [&](int64_t t, int64_t u) {
        RnntNode<W>* node = own + t * columns + u;
        const double* before = alpha(d + 1);
        const Arrival arrival(t > 0 ? before[u] + node[-columns].blank : kImpossible,
                              u > 0 ? before[u - 1] + node[-1].label : kImpossible);
        if (t > 0) node[-columns].blank = arrival.blank_share;
        if (u > 0) node[-1].label = arrival.label_share;
        alpha(d)[u] = d > 0 ? arrival.alpha : 0;
      });
    }
    team.ForEach(1, [&](int64_t) {
      W& exit = own[last_t * columns + last_u].blank;
      const double total = alpha(last)[last_u] + exit;
      losses[example] = 0 - total;
      exit = total == kImpossible ? 0 : total == total ? 1 : total;
    });
    for (int64_t d = last; d >= 0; --d) {
      along(d, [&](int64_t t, int64_t u) {
        RnntNode<W>* node = own + t * columns + u;
        W blank = node->blank, label = 0;
        if (t < last_t) {
          blank *= node[columns].blank + node[columns].label;
        } else if (u < last_u) {
          blank = 0;
        }
        if (u < last_u) label = node->label * (node[1].blank + node[1].label);
        *node = {node->peak, node->scale * (blank + label), blank, label};
      });
    }
  }

  // The log of exp(by_blank) + exp(by_label), and each one's share of that sum. NaN spreads to all.
  struct Arrival {
    double alpha;
    W blank_share, label_share;

    TFA_HOST_DEVICE Arrival(double by_blank, double by_label) {
      const bool blank_leads = by_blank > by_label;
      const double high = blank_leads ? by_blank : by_label,
                   low = blank_leads ? by_label : by_blank;
      const W ratio = low == kImpossible ? 0 : std::exp(static_cast<W>(low - high));
      const W larger = 1 / (1 + ratio), smaller = ratio * larger;
      alpha = high + std::log(1 + ratio);
      blank_share = blank_leads ? larger : smaller;
      label_share = blank_leads ? smaller : larger;
    }
  };
};

}  // namespace tfa
