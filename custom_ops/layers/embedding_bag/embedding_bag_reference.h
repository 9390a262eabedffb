// For tests: embedding bags as plain sums in double.
#pragma once

#include <set>

#include "custom_ops/layers/embedding_bag/embedding_bag_geometry.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {

template <typename T>
struct BagCase {
  BagGeometry g;
  std::vector<int64_t> indices = Random<int64_t>(g.positions(), 0, g.rows - 1);
  std::vector<T> table = Random<T>(g.rows * g.width, -1, 1);
  std::vector<T> weights = Random<T>(g.positions(), -1, 1);
  std::vector<T> gradients = Random<T>(g.bags * g.width, -1, 1);

  template <typename Memory, typename Algorithms>
  void Check(Memory& memory, const Algorithms& bag, bool pads) const {
    std::vector<double> sums(gradients.size()), of_table(table.size()), of_weights(weights.size());
    for (int64_t i = 0; i < g.positions(); ++i) {
      for (int64_t column = 0; column < g.width; ++column) {
        const int64_t in = indices[i] * g.width + column, out = i / g.bag_size * g.width + column;
        const double scale = g.mean ? 1.0 / g.bag_size : 1;
        sums[out] += scale * Widen(weights[i]) * Widen(table[in]);
        of_table[in] += scale * Widen(weights[i]) * Widen(gradients[out]);
        of_weights[i] += scale * Widen(table[in]) * Widen(gradients[out]);
      }
    }
    const std::vector<int32_t> narrow(indices.begin(), indices.end());
    const Ids ids = g.width % 2 ? Ids(memory.Upload(indices)) : Ids(memory.Upload(narrow));
    const T *rows = memory.Upload(table), *shares = memory.Upload(weights);
    const T* upstream = memory.Upload(gradients);
    const auto expect = [&](const T* actual, const std::vector<double>& expected,
                            const char* name) {
      ExpectNear(memory.Download(actual, expected.size()), expected, 64, name);
    };

    T* result = memory.template Scratch<T>(sums.size());
    bag.Forward(g, ids, rows, shares, result);
    expect(result, sums, "sums");
    result = memory.template Scratch<T>(weights.size());
    bag.WeightsGradient(g, ids, rows, upstream, result);
    expect(result, of_weights, "weights");

    RowGradients<T> place{memory.Upload(std::vector<T>(table.size())), nullptr};
    bag.TableGradient(g, ids, shares, upstream, [&](int64_t) { return place; });
    expect(place.values, of_table, "table");

    const std::set<int64_t> used(indices.begin(), indices.end());
    Shape named(used.begin(), used.end());
    if (pads && !used.empty()) named.resize(g.most_groups(), *used.rbegin());
    bag.TableGradient(g, ids, shares, upstream, [&](int64_t groups) {
      TFA_EXPECT(groups == int64_t(named.size()));
      return place = {memory.template Scratch<T>(groups * g.width),
                      memory.template Scratch<int64_t>(groups)};
    });
    TFA_EXPECT(memory.Download(place.rows, named.size()) == named);
    std::vector<double> slices;
    for (const int64_t row : used)
      std::copy_n(of_table.begin() + row * g.width, g.width, std::back_inserter(slices));
    slices.resize(named.size() * g.width);
    expect(place.values, slices, "slices");
  }
};

// Calls `visit(Tag<T>{}, a BagCase<T>)`.
template <typename Visit>
void ForEachBagCase(Visit visit) {
  FloatTypes::ForEach([&](auto tag) {
    using Case = BagCase<typename decltype(tag)::type>;
    for (int width = 0; width <= 150; ++width) visit(tag, Case{{3, 5, 9, width, width % 3 == 0}});
    visit(tag, Case{{2, 0, 4, 5, true}});
    visit(tag, Case{{0, 3, 0, 5, false}});
    visit(tag, Case{{7, 3, 1, 2, false}});
    // Groups with whole runs in them, and loose positions at both ends.
    visit(tag, Case{{50, 9, 3, 6, true}});
    // Several blocks, and several digits of the radix sort.
    visit(tag, Case{{3001, 7, 5000, 3, false}});
  });
}

}  // namespace tfa::testing
