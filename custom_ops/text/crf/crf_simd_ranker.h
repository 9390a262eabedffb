// The k best paths, from one pass of Viterbi's algorithm and one way back for each.
//
// Every path but the best is a detour from a better one: it has that one's tags after some step,
// the next best tag at that step, and before it the best way there. A path has one detour for each
// step up to its own, so no path comes up twice.
#pragma once

#include <set>

#include "custom_ops/text/crf/crf_simd_decoder.h"

namespace tfa {
namespace {

template <typename T>
class Ranker {
 public:
  Ranker(const CrfBatch<T>& batch, const Decoder<T>& decoder, int64_t k, int64_t longest)
      : batch_(batch),
        decoder_(decoder),
        k_(k),
        best_(longest, PaddedWidth<T>(batch.tags)),
        ways_(1, best_.width()) {}

  // Writes [k, steps] tags and [k] scores.
  void Rank(int64_t sequence, int32_t* paths, T* scores) {
    const int64_t steps = batch_.steps, length = batch_.lengths[sequence];
    const double top = decoder_.Decode(sequence, best_, ways_[0], paths);
    const int64_t found = !(top > -kInfinity<double>) ? 0
                          : k_ == 1                   ? 1
                                                      : FollowDetours(length, paths);
    for (int64_t n = 0; n < found; ++n) {
      // Rounding may have swapped nearly equal paths, but the scores must not rise.
      const T score = batch_.PathScore(sequence, paths + n * steps);
      scores[n] = n > 0 ? std::min(score, scores[n - 1]) : score;
    }
    std::fill(paths + found * steps, paths + k_ * steps, 0);
    std::fill(scores + found, scores + k_, top == top ? -kInfinity<T> : top);
  }

 private:
  struct Detour {
    double cost;  // How far below the best path it scores.
    const int32_t* parent;
    int64_t step;
    int32_t tag;

    int32_t TagAt(int64_t t) const { return t == step ? tag : parent[t]; }
  };

  // Two detours differ at or after the later of their steps.
  struct Cheaper {
    int64_t length;

    bool operator()(const Detour& a, const Detour& b) const {
      if (a.cost != b.cost) return a.cost < b.cost;
      int64_t t = length - 1;
      while (t > std::max(a.step, b.step) && a.parent[t] == b.parent[t]) --t;
      return a.TagAt(t) < b.TagAt(t);
    }
  };

  // Given the best path, writes the next ones and returns how many there are in all.
  int64_t FollowDetours(int64_t length, int32_t* path) {
    std::set<Detour, Cheaper> waiting(Cheaper{length});
    Detour taken{0, nullptr, length - 1, 0};
    for (int64_t found = 1;; ++found) {
      const size_t wanted = k_ - found;
      for (int64_t t = taken.step; t >= 0; --t) {
        const T* ways = t + 1 < length ? decoder_.Ways(best_[t], path[t + 1], ways_[0]) : best_[t];
        if (t < taken.step) path[t] = BestTag(ways, batch_.tags, best_.width());
        if (wanted == 0) continue;
        const T next = NextBest(ways, path[t]);
        const double cost = taken.cost + (static_cast<double>(ways[path[t]]) - next);
        if (!(cost < kInfinity<double>)) continue;
        if (waiting.size() == wanted && cost > waiting.rbegin()->cost) continue;
        const T* first = next == ways[path[t]] ? ways + path[t] + 1 : ways;
        const int32_t tag = std::find(first, ways + batch_.tags, next) - ways;
        waiting.insert({cost, path, t, tag});
        if (waiting.size() > wanted) waiting.erase(std::prev(waiting.end()));
      }
      if (waiting.empty()) return found;
      taken = *waiting.begin();
      waiting.erase(waiting.begin());
      path += batch_.steps;
      std::copy_n(taken.parent, batch_.steps, path);
      path[taken.step] = taken.tag;
    }
  }

  // The score that ranks next after that of `tag`. Of equal ones, lower tags rank first.
  T NextBest(const T* ways, int32_t tag) const {
    using Index = std::conditional_t<std::is_same_v<T, float>, int32_t, int64_t>;
    const auto nothing = Splat<Vec<T>>(-kInfinity<T>);
    auto tags = LaneNumbers<Vec<Index>>();
    const T own = ways[tag];
    auto next = nothing;
    for (int64_t j = 0; j < best_.width(); j += kLanes<T>, tags += kLanes<T>) {
      const auto x = Load(ways + j);
      const auto lower = x < own ? x : nothing, tied = x == own ? x : lower;
      next = Max(next, tags > tag ? tied : lower);
    }
    return LargestLane(next);
  }

  const CrfBatch<T>& batch_;
  const Decoder<T>& decoder_;
  const int64_t k_;
  Rows<T> best_, ways_;
};

}  // namespace
}  // namespace tfa
