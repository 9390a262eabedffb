// The CPU's algorithms. K holds the bits of a pixel.
#pragma once

#include <memory>

#include "custom_ops/image/morphology/morphology_geometry.h"
#include "custom_ops/image/morphology/morphology_math.h"
#include "custom_ops/runtime/core/memory.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

// The gradient dilates keys that are joined to their pixels' places, so that each result names its
// source, and of equal keys the first wins. These two say how. What lies outside names no pixel.
struct PackedPlaces {
  using Key = int64_t;
  static constexpr Key kOutside = INT64_MIN;

  // For keys of 32 bits, and fewer than 2^32 places.
  static TFA_INLINE Key Join(int64_t key, int64_t place) {
    return static_cast<uint64_t>(key) << 32 | static_cast<uint32_t>(~place);
  }
  static TFA_INLINE int64_t PlaceOf(Key key) { return static_cast<uint32_t>(~key); }
};

struct PairedPlaces {
  struct Key {
    int64_t key, place;

    TFA_INLINE bool operator>(const Key& other) const {
      return (key > other.key) | ((key == other.key) & (place < other.place));
    }
  };
  static constexpr Key kOutside{INT64_MIN, INT64_MAX};

  static TFA_INLINE Key Join(int64_t key, int64_t place) { return {key, place}; }
  static TFA_INLINE int64_t PlaceOf(Key key) { return key.place; }
};

template <typename T>
std::unique_ptr<T[]> Uninitialised(int64_t count) {
  std::unique_ptr<T[]> memory(new T[count]);
  PreferHugePages(memory.get(), count * sizeof(T));
  return memory;
}

// Adds each result's gradient to its source's, in the order of the results. A block of sources
// looks through all the results that can reach it.
template <typename Places, typename T>
void AddToSources(const Threads& threads, const MorphologyStage& stage,
                  const typename Places::Key* sources, const T* d_results, T* d_images) {
  const int64_t size = stage.volumes.size();
  Reach reach{0, 0};
  for (int axis = 0; axis < 3; ++axis) {
    reach.before += stage.reach[axis].before * stage.volumes.stride(axis);
    reach.after += stage.reach[axis].after * stage.volumes.stride(axis);
  }
  threads.For(size, std::max<int64_t>(1 << 16, 2 * reach.margin()),
              [&](int64_t begin, int64_t end) {
                const auto add_up = [&](Wide<T>* sums) {
                  std::fill_n(sums, end - begin, 0);
                  const int64_t stop = std::min(size, end + reach.before);
                  for (int64_t i = std::max<int64_t>(0, begin - reach.after); i < stop; ++i) {
                    const int64_t place = Places::PlaceOf(sources[i]);
                    if (begin <= place && place < end) sums[place - begin] += Widen(d_results[i]);
                  }
                };
                if constexpr (std::is_same_v<T, Wide<T>>) {
                  add_up(d_images + begin);
                } else {
                  const auto sums = Uninitialised<Wide<T>>(end - begin);
                  add_up(sums.get());
                  for (int64_t i = begin; i < end; ++i) d_images[i] = Narrow<T>(sums[i - begin]);
                }
              });
}

template <Isa kIsa, typename K>
struct MorphologyCpu {
  Threads threads;

  void Forward(const MorphologyStages& stages, const PixelOrders<K>& orders, const K* images,
               K* results) const {
    if (stages.size() == 1) return Apply(stages[0], orders.Of(stages[0].erodes), images, results);
    const auto middle = Uninitialised<K>(stages[0].volumes.size());
    Apply(stages[0], orders.Of(stages[0].erodes), images, middle.get());
    Apply(stages[1], orders.Of(stages[1].erodes), middle.get(), results);
  }

  template <typename T>
  void Backward(const MorphologyStages& stages, const T* images, const T* d_results,
                T* d_images) const {
    if constexpr (sizeof(K) <= 4) {
      if (stages[0].volumes.size() < UINT32_MAX)
        return BackwardBy<PackedPlaces>(stages, images, d_results, d_images);
    }
    BackwardBy<PairedPlaces>(stages, images, d_results, d_images);
  }

  template <typename Places, typename T>
  void BackwardBy(const MorphologyStages& stages, const T* images, const T* d_results,
                  T* d_images) const {
    const int64_t size = stages[0].volumes.size();
    const PixelOrders<K> orders = OrdersOf<T>();
    const auto sources = Uninitialised<typename Places::Key>(size);
    const auto pull = [&](const MorphologyStage& stage, const K* pixels, const T* from, T* to) {
      FindSources<Places>(stage, orders.Of(stage.erodes), pixels, sources.get());
      AddToSources<Places>(threads, stage, sources.get(), from, to);
    };
    const K* pixels = reinterpret_cast<const K*>(images);
    if (stages.size() == 1) return pull(stages[0], pixels, d_results, d_images);
    K* middle = reinterpret_cast<K*>(d_images);
    const auto d_middle = Uninitialised<T>(size);
    Apply(stages[0], orders.Of(stages[0].erodes), pixels, middle);
    pull(stages[1], middle, d_results, d_middle.get());
    pull(stages[0], pixels, d_middle.get(), d_images);
  }

  void Apply(const MorphologyStage& stage, const PixelOrder<K>& order, const K* images,
             K* results) const;

  template <typename Places>
  void FindSources(const MorphologyStage& stage, const PixelOrder<K>& order, const K* images,
                   typename Places::Key* sources) const;
};

}  // namespace tfa
