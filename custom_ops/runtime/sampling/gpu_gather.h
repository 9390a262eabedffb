// The gradient of the images on a GPU. Sorting the points by cell turns the scatter into a gather,
// in which each pixel has one writer and a fixed order.
//
// The points of a cell give to the same kPlaces pixels, which an op describes with a struct of:
//   static constexpr int kPlaces;
//   int64_t count() const;                    How many cells there are.
//   int64_t operator[](int64_t point) const;  Its cell, or count() if it touches no pixel.
//   auto Around(int64_t pixel) const;         A function from a place to the cell that has this
//                                             pixel there, which is negative if none has.
//   bool Weigh(int64_t point, int place, W& weight) const;  False if it gives that pixel nothing.
#pragma once

#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/algorithms/sort.h"

namespace tfa {

// Layers share their points and cells, as a batch shares one grid. The upstream gradient has the
// shape [layers, points, channels], and the result [layers, pixels, channels].
struct GatherSizes {
  int64_t layers, points, pixels, channels;
};

// Where a cell's points lie among the sorted ones.
struct alignas(8) Members {
  uint32_t begin, end;
};

// One sorted point, which may be the first of its cell. Cells without points keep their zeros.
template <typename Cells>
struct MembersStep {
  Sorted<Cells> sorted;
  int64_t count;
  Members* members;

  TFA_HOST_DEVICE void operator()(int64_t k) const {
    const int64_t cell = sorted.KeyAt(k), before = k > 0 ? sorted.KeyAt(k - 1) : -1;
    if (cell != before) members[cell].begin = k;
    if (cell != before && k > 0) members[before].end = k;
    if (k + 1 == count) members[cell].end = k + 1;
  }
};

// What the sorted points give to the pixels of their cells.
//
// A thread that summed a crowded cell would hold up all others. So earlier steps sum the runs: the
// aligned stretches of 2^(kBits * level) points that lie within one cell, each from the level
// below.
template <typename T, typename Cells>
struct Gifts {
  using W = Wide<T>;
  // The runs take at most a third of the upstream gradient's memory.
  static constexpr int kPlaces = Cells::kPlaces, kBits = kPlaces > 16 ? 8 : 6, kLevels = 3;

  Sorted<Cells> sorted;
  GatherSizes sizes;
  const T* upstream;
  W* runs[kLevels];  // For the levels from 1 on: by run, layer, place and channel.

  TFA_HOST_DEVICE W* OfRun(int level, int64_t run, int64_t layer, int place) const {
    W* all = level == 1 ? runs[0] : level == 2 ? runs[1] : runs[2];
    return all + ((run * sizes.layers + layer) * kPlaces + place) * sizes.channels;
  }

  template <typename Share>
  TFA_HOST_DEVICE void AddPoint(int64_t rank, int64_t layer, int place, const Share& share,
                                W* sums) const {
    const int64_t i = sorted.order[rank];
    const T* from = upstream + (layer * sizes.points + i) * share.channels;
    T given[Share::kMost];
    share.ForEach([&](int k, int64_t c) { given[k] = from[c]; });
    if (W weight; sorted.keys.Weigh(i, place, weight))
      share.ForEach([&](int k, int64_t) { sums[k] += weight * Widen(given[k]); });
  }

  // Covers some points of one cell in order, with the longest runs up to the level `highest`.
  template <typename Share>
  TFA_HOST_DEVICE void Add(Range ranks, int highest, int64_t layer, int place, const Share& share,
                           W* sums) const {
    for (int64_t rank = ranks.begin; rank < ranks.end;) {
      int level = 0;
      for (int64_t length = 1 << kBits;
           level < highest && (rank & (length - 1)) == 0 && rank + length <= ranks.end;
           length <<= kBits) {
        ++level;
      }
      if (level == 0) {
        AddPoint(rank, layer, place, share, sums);
      } else {
        const W* run = OfRun(level, rank >> kBits * level, layer, place);
        share.ForEach([&](int k, int64_t c) { sums[k] += run[c]; });
      }
      rank += int64_t{1} << kBits * level;
    }
  }
};

// A share of the channels of one place of one run.
template <typename T, typename Cells, typename Shares>
struct SumRunStep {
  Gifts<T, Cells> gifts;
  Shares shares;
  int level;
  Divisor by_layers{gifts.sizes.layers};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto share = shares.Of(step);
    const auto at = by_layers.Split(share.item / Cells::kPlaces);
    const int place = share.item % Cells::kPlaces, bits = Gifts<T, Cells>::kBits * level;
    const Range ranks{at.quotient << bits, (at.quotient + 1) << bits};
    const int64_t cell = gifts.sorted.KeyAt(ranks.begin);
    if (cell == gifts.sorted.keys.count() || cell != gifts.sorted.KeyAt(ranks.end - 1)) return;
    Wide<T> sums[Shares::Share::kMost] = {};
    gifts.Add(ranks, level - 1, at.remainder, place, share, sums);
    Wide<T>* to = gifts.OfRun(level, at.quotient, at.remainder, place);
    share.ForEach([&](int k, int64_t c) { to[c] = sums[k]; });
  }
};

// A share of the channels of one pixel: sums over the points of the cells that hold it.
template <typename T, typename Cells, typename Shares, typename Result>
struct CollectStep {
  Gifts<T, Cells> gifts;
  Shares shares;
  const Members* members;
  Result* gradient;
  Divisor by_pixels{gifts.sizes.pixels};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto share = shares.Of(step);
    const auto at = by_pixels.Split(share.item);
    const auto cell_at = gifts.sorted.keys.Around(at.remainder);
    const auto members_at = [&](int place) {
      const int64_t cell = cell_at(place);
      return cell < 0 ? Members{} : members[cell];
    };
    Wide<T> sums[Shares::Share::kMost] = {};
    if (!AddFew(members_at, at.quotient, share, sums)) {
      for (int place = 0; place < Cells::kPlaces; ++place) {
        const Members cell = members_at(place);
        gifts.Add({cell.begin, cell.end}, gifts.kLevels, at.quotient, place, share, sums);
      }
    }
    Result* to = gradient + share.item * share.channels;
    share.ForEach([&](int k, int64_t c) { to[c] = Narrow<Result>(sums[k]); });
  }

  // Takes four cells that have no runs in one loop, where the threads of a warp wait less for each
  // other than in four. Returns whether it could.
  template <typename MembersAt, typename Share>
  TFA_HOST_DEVICE bool AddFew(const MembersAt& members_at, int64_t layer, const Share& share,
                              Wide<T>* sums) const {
    if (Cells::kPlaces != 4) return false;
    // With their points in a row: where those of each place end, and their shift to ranks.
    uint32_t ends[4], shifts[4];
    int64_t total = 0;
    TFA_UNROLL
    for (int place = 0; place < 4; ++place) {
      const Members cell = members_at(place);
      shifts[place] = cell.begin - total;
      ends[place] = total += cell.end - cell.begin;
    }
    if (total >> gifts.kBits != 0) return false;
    for (uint32_t j = 0; j < ends[3]; ++j) {
      const int place = (j >= ends[0]) + (j >= ends[1]) + (j >= ends[2]);
      const uint32_t shift = place < 2    ? (place ? shifts[1] : shifts[0])
                             : place == 2 ? shifts[2]
                                          : shifts[3];
      gifts.AddPoint(uint32_t(j + shift), layer, place, share, sums);
    }
    return true;
  }
};

// Result is T or Wide<T>, and `shares` divides the channels.
template <typename Launcher, typename Cells, typename Shares, typename T, typename Result>
void GatherGradient(const Launcher& launcher, const Cells& cells, GatherSizes sizes, Shares shares,
                    const T* upstream, Result* gradient) {
  const int64_t keys = cells.count() + 1;
  Gifts<T, Cells> gifts{SortOnDevice(launcher, cells, sizes.points, keys), sizes, upstream, {}};
  Members* members = launcher.template Scratch<Members>(keys);
  launcher.Zero(members, keys);
  launcher.ForEach(sizes.points, MembersStep<Cells>{gifts.sorted, sizes.points, members});
  for (int level = 1; level <= gifts.kLevels && sizes.points >> gifts.kBits * level > 0; ++level) {
    const int64_t sums = (sizes.points >> gifts.kBits * level) * sizes.layers * Cells::kPlaces;
    gifts.runs[level - 1] = launcher.template Scratch<Wide<T>>(sums * sizes.channels);
    launcher.ForEach(sums * shares.steps, SumRunStep<T, Cells, Shares>{gifts, shares, level});
  }
  launcher.ForEach(sizes.layers * sizes.pixels * shares.steps,
                   CollectStep<T, Cells, Shares, Result>{gifts, shares, members, gradient});
}

}  // namespace tfa
