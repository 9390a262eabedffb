#include "custom_ops/layers/embedding_bag/embedding_bag_cpu.h"
#include "custom_ops/runtime/algorithms/sort.h"
#include "custom_ops/runtime/simd/dots.h"

namespace tfa {
namespace {

// Rows are scattered over a table larger than the cache, so each is fetched this many steps early.
constexpr int64_t kAhead = 16;

// A table of this size stays near enough to need no such help.
constexpr int64_t kCachedBytes = 256 << 10;

// Fetching a row costs about as much as this many elements of it.
constexpr int64_t kRowCost = 16;

// Where each group begins in `order`, and then where the last one ends.
std::vector<int64_t> GroupStarts(Ids ids, const std::vector<int64_t>& order) {
  std::vector<int64_t> starts;
  for (size_t i = 0; i < order.size(); ++i) {
    if (i == 0 || ids[order[i]] != ids[order[i - 1]]) starts.push_back(i);
  }
  starts.push_back(order.size());
  return starts;
}

}  // namespace

template <Isa kIsa, typename T>
void EmbeddingBagCpu<kIsa, T>::Forward(const BagGeometry& g, Ids ids, const T* table,
                                       const T* weights, T* sums) const {
  const int64_t width = g.width, size = g.bag_size, row_bytes = width * sizeof(T);
  const IsOutside is_outside{g.rows};
  if (width == 0) {
    if (const auto bad = FindOnHost(ids, g.positions(), is_outside))
      FailOnId(g, bad->position, bad->value);
    return;
  }
  NoteLookUps(table, g.rows * row_bytes, g.positions());
  const int64_t block = CeilDiv(4 * BlockFor(width + kRowCost), size + 1);
  const bool is_cached = g.rows * row_bytes <= kCachedBytes;
  threads.For(g.bags, block, [&](int64_t begin, int64_t end) {
    ids.WithPointer([&](const auto* all) {
      WithVector<T>(width, [&](auto lanes) {
        for (int64_t bag = begin; bag < end; ++bag) {
          const bool fetches = !is_cached && (bag + 1) * size + kAhead <= g.positions();
          const auto terms = [=, &g, first = bag * size](const auto& add) {
            for (int64_t i = first; i < first + size; ++i) {
              if (is_outside(all[i])) FailOnId(g, i, all[i]);
              const bool has_next = fetches && !is_outside(all[i + kAhead]);
              add(table + all[i] * width, Widen(weights[i]),
                  has_next ? table + all[i + kAhead] * width : nullptr);
            }
          };
          WeightedSum<decltype(lanes)>(terms, width, g.scale<Wide<T>>(), sums + bag * width);
        }
      });
    });
  });
}

template <Isa kIsa, typename T>
void EmbeddingBagCpu<kIsa, T>::WeightsGradient(const BagGeometry& g, Ids ids, const T* table,
                                               const T* gradients, T* weights_gradient) const {
  const int64_t width = g.width, last = g.positions() - 1;
  // The processor follows a longer row by itself.
  const int64_t fetched = std::min<int64_t>(width, 512 / sizeof(T));
  const auto scale = g.scale<Wide<T>>();
  threads.For(g.positions(), 4 * BlockFor(width + kRowCost), [&](int64_t begin, int64_t end) {
    WithVector<T>(width, [&](auto lanes) {
      for (int64_t i = begin; i < end; ++i) {
        const T* upcoming = table + ids[std::min(i + kAhead, last)] * width;
        for (int64_t j = 0; j < fetched; j += 64 / sizeof(T)) __builtin_prefetch(upcoming + j);
        const T* const gradient[] = {gradients + i / g.bag_size * width};
        const T* const row[] = {table + ids[i] * width};
        Wide<T> dot;
        AllDots<decltype(lanes)>(gradient, row, width, &dot);
        weights_gradient[i] = Narrow<T>(dot * scale);
      }
    });
  });
}

template <Isa kIsa, typename T>
void EmbeddingBagCpu<kIsa, T>::TableGradient(const BagGeometry& g, Ids ids, const T* weights,
                                             const T* gradients,
                                             const AllocateRows<T>& allocate) const {
  const std::vector<int64_t> order = SortOnHost(ids, g.positions(), g.rows);
  const std::vector<int64_t> starts = GroupStarts(ids, order);
  const int64_t groups = starts.size() - 1;
  const RowGradients<T> result = allocate(groups);
  const int64_t width = g.width, size = g.bag_size, last = g.positions() - 1;
  // A block takes the groups that start in it, which evens out common and rare indices.
  threads.For(g.positions(), 4 * BlockFor(width + kRowCost), [&](int64_t begin, int64_t end) {
    WithVector<T>(width, [&](auto lanes) {
      int64_t group = Bisect(0, groups, [&](int64_t i) { return starts[i] >= begin; });
      for (; group < groups && starts[group] < end; ++group) {
        const Range members{starts[group], starts[group + 1]};
        const auto terms = [=, order = order.data()](const auto& add) {
          for (int64_t i = members.begin; i < members.end; ++i) {
            add(gradients + order[i] / size * width, Widen(weights[order[i]]),
                gradients + order[std::min(i + kAhead, last)] / size * width);
          }
        };
        const int64_t id = ids[order[members.begin]];
        if (result.rows != nullptr) result.rows[group] = id;
        WeightedSum<decltype(lanes)>(terms, width, g.scale<Wide<T>>(),
                                     result.values + (result.rows ? group : id) * width);
      }
    });
  });
}

template struct EmbeddingBagCpu<kThisIsa, Half>;
template struct EmbeddingBagCpu<kThisIsa, BFloat16>;
template struct EmbeddingBagCpu<kThisIsa, float>;
template struct EmbeddingBagCpu<kThisIsa, double>;

}  // namespace tfa
