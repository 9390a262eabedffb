// The GPU's algorithms, with the methods of EmbeddingBagCpu. Each output has one writer.
#pragma once

#include "custom_ops/layers/embedding_bag/embedding_bag_geometry.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/algorithms/sort.h"

namespace tfa {

// One column of one bag.
template <typename T>
struct BagSumStep {
  BagGeometry g;
  Ids ids;
  const T *table, *weights;
  T* sums;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t first = i / g.width * g.bag_size, column = i % g.width;
    Wide<T> sum = 0;
    for (int64_t j = first; j < first + g.bag_size; ++j)
      sum += Widen(weights[j]) * Widen(table[ids[j] * g.width + column]);
    sums[i] = Narrow<T>(sum * g.scale<Wide<T>>());
  }
};

// One position.
template <typename T>
struct WeightGradientStep {
  BagGeometry g;
  Ids ids;
  const T *table, *gradients;
  T* weights_gradient;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const T *row = table + ids[i] * g.width, *gradient = gradients + i / g.bag_size * g.width;
    Wide<T> sum = 0;
    AddProducts(row, gradient, g.width, 1, sum);
    weights_gradient[i] = Narrow<T>(sum * g.scale<Wide<T>>());
  }
};

struct MarkRepeatStep {
  Ids ids;
  const uint32_t* order;
  uint8_t* repeats;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    repeats[i] = i > 0 && ids[order[i]] == ids[order[i - 1]];
  }
};

// The positions sorted by their index, in groups of one index each.
struct Groups {
  const uint32_t* order;
  const uint8_t* repeats;  // Whether a place of `order` has the index of the one before.
  const uint32_t* starts;  // First the places that do not, in order, and then the others.
  int64_t positions;

  TFA_HOST_DEVICE bool Has(int64_t group) const {
    return group < positions && !repeats[starts[group]];
  }

  // A part of `order`, which is empty after the last group.
  TFA_HOST_DEVICE Range operator[](int64_t group) const {
    return {Has(group) ? starts[group] : positions, Has(group + 1) ? starts[group + 1] : positions};
  }
};

template <typename Launcher>
Groups GroupOnDevice(const Launcher& launcher, Ids ids, int64_t positions, int64_t rows) {
  const uint32_t* order = SortOnDevice(launcher, ids, positions, rows).order;
  uint8_t* repeats = launcher.template Scratch<uint8_t>(positions);
  launcher.ForEach(positions, MarkRepeatStep{ids, order, repeats});
  return {order, repeats, SortOnDevice(launcher, repeats, positions, 2).order, positions};
}

struct NameRowStep {
  Ids ids;
  Groups groups;
  int64_t* rows;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    rows[i] = ids[groups.order[groups[i].end - 1]];
  }
};

// One thread sums each group, so a large group would hold up all others. An earlier step therefore
// sums the runs: the aligned stretches of `order` that lie within one group.
constexpr int64_t kRunLength = 64;

// Covers a group in order, with calls of `on_item(index)` and `on_run(run)`.
template <typename OnItem, typename OnRun>
TFA_HOST_DEVICE void ForItemsAndRuns(Range group, const OnItem& on_item, const OnRun& on_run) {
  int64_t i = group.begin;
  if (group.end - i >= kRunLength) {
    for (; i % kRunLength != 0; ++i) on_item(i);
    const int64_t end = group.end / kRunLength;
    for (int64_t run = i / kRunLength; run < end; ++run) on_run(run);
    i = end * kRunLength;
  }
  for (; i < group.end; ++i) on_item(i);
}

// What the sorted positions give to their rows of the table.
template <typename T>
struct RowTerms {
  BagGeometry g;
  Ids ids;
  Groups groups;
  const T *weights, *gradients;
  Wide<T>* of_runs;  // By run and column.

  TFA_HOST_DEVICE int64_t RowOf(int64_t place) const { return ids[groups.order[place]]; }

  TFA_HOST_DEVICE void Add(int64_t place, const ChannelShare<>& share, Wide<T>* sums) const {
    const int64_t position = groups.order[place];
    const Wide<T> weight = Widen(weights[position]);
    const T* from = gradients + position / g.bag_size * g.width;
    share.ForEach([&](int k, int64_t c) { sums[k] += weight * Widen(from[c]); });
  }
};

// A share of the columns of one run.
template <typename T>
struct SumRunStep {
  RowTerms<T> terms;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const ChannelShare share(step, terms.g.width);
    const Range places{share.item * kRunLength, (share.item + 1) * kRunLength};
    if (terms.RowOf(places.begin) != terms.RowOf(places.end - 1)) return;
    Wide<T> sums[share.kMost] = {};
    for (int64_t i = places.begin; i < places.end; ++i) terms.Add(i, share, sums);
    share.ForEach(
        [&](int k, int64_t c) { terms.of_runs[share.item * share.channels + c] = sums[k]; });
  }
};

// A share of the columns of one group.
template <typename T>
struct RowGradientStep {
  RowTerms<T> terms;
  RowGradients<T> result;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const BagGeometry& g = terms.g;
    const ChannelShare share(step, g.width);
    const Range members = terms.groups[share.item];
    if (members.begin == members.end && !result.rows) return;
    Wide<T> sums[share.kMost] = {};
    ForItemsAndRuns(
        members, [&](int64_t place) { terms.Add(place, share, sums); },
        [&](int64_t run) {
          share.ForEach([&](int k, int64_t c) { sums[k] += terms.of_runs[run * g.width + c]; });
        });
    T* to = result.values + (result.rows ? share.item : terms.RowOf(members.begin)) * g.width;
    share.ForEach([&](int k, int64_t c) { to[c] = Narrow<T>(sums[k] * g.scale<Wide<T>>()); });
  }
};

template <typename Launcher, typename T>
struct EmbeddingBagGpu {
  Launcher launcher;

  void Forward(const BagGeometry& g, Ids ids, const T* table, const T* weights, T* sums) const {
    launcher.ForEach(g.bags * g.width, BagSumStep<T>{g, ids, table, weights, sums});
  }

  void WeightsGradient(const BagGeometry& g, Ids ids, const T* table, const T* gradients,
                       T* weights_gradient) const {
    launcher.ForEach(g.positions(),
                     WeightGradientStep<T>{g, ids, table, gradients, weights_gradient});
  }

  void TableGradient(const BagGeometry& g, Ids ids, const T* weights, const T* gradients,
                     const AllocateRows<T>& allocate) const {
    const auto groups = GroupOnDevice(launcher, ids, g.positions(), g.rows);
    const RowGradients<T> result = allocate(g.most_groups());
    if (result.rows) launcher.ForEach(g.most_groups(), NameRowStep{ids, groups, result.rows});
    const int64_t runs = g.positions() / kRunLength, steps = ChannelShare<>::StepsPerItem(g.width);
    Wide<T>* of_runs = launcher.template Scratch<Wide<T>>(runs * g.width);
    const RowTerms<T> terms{g, ids, groups, weights, gradients, of_runs};
    launcher.ForEach(runs * steps, SumRunStep<T>{terms});
    launcher.ForEach(g.most_groups() * steps, RowGradientStep<T>{terms, result});
  }
};

}  // namespace tfa
