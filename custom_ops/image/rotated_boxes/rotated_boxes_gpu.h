// The GPU's algorithms, with the methods of RotatedBoxesCpu. Each output has one writer.
#pragma once

#include "custom_ops/image/rotated_boxes/rotated_boxes_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"

namespace tfa {

// Whether two boxes may meet at some angle, which needs no sine.
template <typename W>
TFA_HOST_DEVICE bool MayMeet(const W* boxes, int64_t i, const W* others, int64_t j) {
  const W *a = boxes + i * kBoxSize, *b = others + j * kBoxSize;
  const W reach = (a[2] + a[3] + b[2] + b[3]) / 2;
  return Abs(a[0] - b[0]) <= reach && Abs(a[1] - b[1]) <= reach;
}

template <typename W>
TFA_HOST_DEVICE W IouOf(const W* boxes, int64_t i, const W* frames, int64_t j) {
  return MayMeet(boxes, i, frames, j) ? BoxPair<W>(ReadBox(boxes, i), ReadBox(frames, j)).iou() : 0;
}

// One pair.
template <typename W>
struct IouStep {
  IouGeometry g;
  const W *rows, *columns;
  W* iou;
  Divisor by_columns{g.columns.count}, by_rows{g.rows.count};

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const auto [line, column] = by_columns.Split(i);
    const auto [example, row] = by_rows.Split(line);
    iou[i] = IouOf(rows, g.rows.First(example) + row, columns, g.columns.First(example) + column);
  }
};

// Every `lanes`-th partner of one box.
template <typename W>
struct SlopesStep {
  IouGeometry g;
  const W *rows, *columns, *gradients;
  int64_t lanes;
  W* sums;
  Divisor by_columns{g.columns.count};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const int64_t i = step / lanes, row = i % g.rows.count;
    const Range examples = g.ExamplesOf(i);
    const RotatedBox<W> box = ReadBox(rows, i);
    W sum[kBoxSize] = {};
    for (int64_t partner = examples.begin * g.columns.count + step % lanes;
         partner < examples.end * g.columns.count; partner += lanes) {
      const auto [example, column] = by_columns.Split(partner);
      const int64_t j = g.columns.First(example) + column;
      const W gradient = gradients[g.Place(example, row, column)];
      if (gradient == 0 || !MayMeet(rows, i, columns, j)) continue;
      const BoxPair<W> pair(box, ReadBox(columns, j));
      if (pair.iou() == 0) continue;
      const BoxSlopes<W> slopes = pair.Slopes();
      for (int k = 0; k < kBoxSize; ++k) sum[k] += gradient * slopes.of[k];
    }
    for (int k = 0; k < kBoxSize; ++k) sums[step * kBoxSize + k] = sum[k];
  }
};

// One number of one box.
template <typename W>
struct SumSlopesStep {
  const W* sums;
  int64_t lanes;
  W* rows_gradient;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const W* from = sums + i / kBoxSize * lanes * kBoxSize + i % kBoxSize;
    W total = 0;
    for (int64_t lane = 0; lane < lanes; ++lane) total += from[lane * kBoxSize];
    rows_gradient[i] = total;
  }
};

// One example. In each round every lane drops those of its boxes that the last winner covers and
// names the best of the others; the best of those is the next winner.
template <typename W>
struct SuppressStep {
  static constexpr int64_t kGroups = 16;

  SuppressionGeometry g;
  SuppressionInputs<W> in;
  int64_t lanes;
  bool* all_alive;
  int32_t *all_best, *selected;

  template <typename Team>
  TFA_HOST_DEVICE void operator()(int64_t example, const Team& team) const {
    const W* boxes = in.boxes + example * g.count * kBoxSize;
    const W* scores = in.scores + example * g.count;
    bool* alive = all_alive + example * g.count;
    int32_t *best = all_best + example * lanes, *chosen = selected + example * g.most;
    const int64_t groups = lanes < kGroups ? lanes : kGroups;
    const auto better = [&](int32_t a, int32_t b) {
      return b < 0 || (a >= 0 && Outranks(scores, a, b)) ? a : b;
    };
    team.ForEach(g.most, [&](int64_t i) { chosen[i] = -1; });
    for (int64_t round = 0; round < g.most; ++round) {
      const int32_t winner = round > 0 ? chosen[round - 1] : -1;
      if (round > 0 && winner < 0) return;
      team.ForEach(lanes, [&](int64_t lane) {
        int32_t own = -1;
        for (int64_t i = lane; i < g.count; i += lanes) {
          alive[i] = round == 0 ? scores[i] > *in.score_threshold
                                : alive[i] && i != winner &&
                                      IouOf(boxes, i, boxes, winner) <= *in.iou_threshold;
          if (alive[i]) own = better(own, i);
        }
        best[lane] = own;
      });
      team.ForEach(groups, [&](int64_t group) {
        for (int64_t i = group + groups; i < lanes; i += groups)
          best[group] = better(best[group], best[i]);
      });
      team.ForEach(1, [&](int64_t) {
        for (int64_t i = 0; i < groups; ++i) chosen[round] = better(chosen[round], best[i]);
      });
    }
  }
};

template <typename Launcher, typename W>
struct RotatedBoxesGpu {
  Launcher launcher;

  void Iou(const IouGeometry& g, const W* rows, const W* columns, W* iou) const {
    launcher.ForEach(g.batch * g.rows.count * g.columns.count, IouStep<W>{g, rows, columns, iou});
  }

  void IouGradient(const IouGeometry& g, const W* rows, const W* columns, const W* gradients,
                   W* rows_gradient) const {
    const int64_t boxes = g.Total(g.rows);
    const int64_t partners = (g.rows.is_shared ? g.batch : 1) * g.columns.count;
    const int64_t lanes = std::clamp<int64_t>(partners / 8, 1, 1024);
    W* sums = launcher.template Scratch<W>(boxes * lanes * kBoxSize);
    launcher.ForEach(boxes * lanes, SlopesStep<W>{g, rows, columns, gradients, lanes, sums});
    launcher.ForEach(boxes * kBoxSize, SumSlopesStep<W>{sums, lanes, rows_gradient});
  }

  void Suppress(const SuppressionGeometry& g, SuppressionInputs<W> in, int32_t* selected) const {
    const int64_t lanes = std::min<int64_t>(g.count, 256);
    launcher.ForEachTeam(
        g.batch, lanes,
        SuppressStep<W>{g, in, lanes, launcher.template Scratch<bool>(g.batch * g.count),
                        launcher.template Scratch<int32_t>(g.batch * lanes), selected});
  }
};

}  // namespace tfa
