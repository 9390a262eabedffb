// The GPU's algorithms, with the methods of BagCpu. None of them uses an atomic.
#pragma once

#include "custom_ops/layers/embedding_bag/bag_geometry.h"
#include "custom_ops/runtime/gather/sort.h"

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
    for (int64_t j = 0; j < g.width; ++j) sum += Widen(row[j]) * Widen(gradient[j]);
    weights_gradient[i] = Narrow<T>(sum * g.scale<Wide<T>>());
  }
};

struct MarkRepeatStep {
  Ids ids;
  const int64_t* order;
  uint8_t* repeats;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    repeats[i] = i > 0 && ids[order[i]] == ids[order[i - 1]];
  }
};

struct CountGroupsStep {
  const uint8_t* repeats;
  const int64_t* starts;
  int64_t positions;
  int64_t* count;

  TFA_HOST_DEVICE void operator()(int64_t) const {
    *count = Bisect(0, positions, [&](int64_t i) { return repeats[starts[i]]; });
  }
};

template <typename Launcher>
Groups GroupOnDevice(const Launcher& launcher, Ids ids, int64_t positions) {
  const int64_t* order = SortOnDevice(launcher, ids, positions);
  uint8_t* repeats = launcher.template Scratch<uint8_t>(positions);
  launcher.ForEach(positions, MarkRepeatStep{ids, order, repeats});
  // Sorting by that mark brings the starts of the groups to the front, in order.
  const int64_t* starts = SortOnDevice(launcher, repeats, positions);
  int64_t* count = launcher.template Scratch<int64_t>(1);
  launcher.ForEach(1, CountGroupsStep{repeats, starts, positions, count});
  return {order, starts, launcher.Read(count), positions};
}

struct NameRowStep {
  Ids ids;
  Groups groups;
  int64_t* rows;

  TFA_HOST_DEVICE void operator()(int64_t i) const { rows[i] = ids[groups.order[groups[i].begin]]; }
};

// One column of one group.
template <typename T>
struct RowGradientStep {
  BagGeometry g;
  Ids ids;
  Groups groups;
  const T *weights, *gradients;
  RowGradients<T> result;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t group = i / g.width, column = i % g.width;
    const Range members = groups[group];
    Wide<T> sum = 0;
    for (int64_t j = members.begin; j < members.end; ++j) {
      const int64_t position = groups.order[j];
      sum += Widen(weights[position]) * Widen(gradients[position / g.bag_size * g.width + column]);
    }
    const int64_t row = result.rows ? group : ids[groups.order[members.begin]];
    result.values[row * g.width + column] = Narrow<T>(sum * g.scale<Wide<T>>());
  }
};

template <typename Launcher, typename T>
struct BagGpu {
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
    const Groups groups = GroupOnDevice(launcher, ids, g.positions());
    const RowGradients<T> result = allocate(groups.count);
    if (result.rows) launcher.ForEach(groups.count, NameRowStep{ids, groups, result.rows});
    launcher.ForEach(groups.count * g.width,
                     RowGradientStep<T>{g, ids, groups, weights, gradients, result});
  }
};

}  // namespace tfa
