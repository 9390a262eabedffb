// For tests: the IoU by clipping a polygon in double, and its gradient by finite differences.
#pragma once

#include <complex>
#include <numeric>

#include "custom_ops/image/rotated_boxes/rotated_boxes_math.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {

using Point = std::complex<double>;

inline std::vector<Point> Corners(const double* box) {
  std::vector<Point> corners{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
  for (Point& p : corners) {
    p = Point(p.real() * box[2], p.imag() * box[3]) * std::polar(0.5, -box[4]) +
        Point(box[0], box[1]);
  }
  return corners;
}

inline double ClippedIou(const double* a, const double* b) {
  const auto cross = [](Point p, Point q) { return p.real() * q.imag() - p.imag() * q.real(); };
  std::vector<Point> polygon = Corners(a);
  const std::vector<Point> window = Corners(b);
  for (int side = 0; side < 4; ++side) {
    const auto depth = [&](Point p) {
      return cross(window[(side + 1) % 4] - window[side], p - window[side]);
    };
    std::vector<Point> rest;
    for (size_t i = 0; i < polygon.size(); ++i) {
      const Point p = polygon[i], q = polygon[(i + 1) % polygon.size()];
      if (depth(p) >= 0) rest.push_back(p);
      if (depth(p) * depth(q) < 0) rest.push_back(p + (q - p) * depth(p) / (depth(p) - depth(q)));
    }
    polygon = rest;
  }
  double area = 0;
  for (size_t i = 0; i < polygon.size(); ++i)
    area += cross(polygon[i], polygon[(i + 1) % polygon.size()]) / 2;
  return area / (a[2] * a[3] + b[2] * b[3] - area);
}

template <typename W>
std::vector<W> RandomBoxes(int64_t count) {
  std::vector<W> boxes = Random<W>(count * kBoxSize, 1, 9);
  for (int64_t i = 0; i < count; ++i) boxes[i * kBoxSize] *= 2;
  return boxes;
}

template <typename W, typename Memory, typename Algorithms>
void CheckIouOf(const Shape& shape1, const Shape& shape2, Memory& memory, const Algorithms& loops) {
  const IouGeometry g = CheckIou(shape1, shape2).g;
  const std::vector<W> boxes[] = {RandomBoxes<W>(g.Total(g.rows)),
                                  RandomBoxes<W>(g.Total(g.columns))};
  const std::vector<W> gradients = Random<W>(g.batch * g.rows.count * g.columns.count, -1, 1);
  std::vector<double> iou(gradients.size());
  std::vector<double> slopes[] = {std::vector<double>(boxes[0].size()),
                                  std::vector<double>(boxes[1].size())};
  for (size_t i = 0; i < iou.size(); ++i) {
    const int64_t line = i / g.columns.count, example = line / g.rows.count;
    const int64_t at[] = {(g.rows.First(example) + line % g.rows.count) * kBoxSize,
                          (g.columns.First(example) + int64_t(i) % g.columns.count) * kBoxSize};
    double pair[2][kBoxSize];
    for (int side : {0, 1}) std::copy_n(&boxes[side][at[side]], kBoxSize, pair[side]);
    iou[i] = ClippedIou(pair[0], pair[1]);
    for (int k = 0; k < 2 * kBoxSize && iou[i] > 0; ++k) {
      double& number = pair[k / kBoxSize][k % kBoxSize];
      const auto moved = [&](double by) { return number += by, ClippedIou(pair[0], pair[1]); };
      const double ahead = moved(1e-7), behind = moved(-2e-7);
      number += 1e-7;
      slopes[k / kBoxSize][at[k / kBoxSize] + k % kBoxSize] +=
          gradients[i] * (ahead - behind) / 2e-7;
    }
  }
  const W* given[] = {memory.Upload(boxes[0]), memory.Upload(boxes[1])};
  W* result = memory.template Scratch<W>(iou.size());
  loops.Iou(g, given[0], given[1], result);
  ExpectNear(memory.Download(result, iou.size()), iou, sizeof(W) == 4 ? 8 : 256, "iou");
  for (int side : {0, 1}) {
    result = memory.template Scratch<W>(boxes[side].size());
    loops.IouGradient(side ? g.Transposed() : g, given[side], given[1 - side],
                      memory.Upload(gradients), result);
    // Where two edges are nearly parallel, a rounding moves their crossing a long way.
    ExpectNear(memory.Download(result, boxes[side].size()), slopes[side],
               (sizeof(W) == 4 ? 1e-4 : 1e-6) / kEpsilon<W>, "gradient");
  }
}

template <typename W, typename Memory, typename Algorithms>
void CheckSuppression(SuppressionGeometry g, Memory& memory, const Algorithms& loops) {
  const std::vector<W> boxes = RandomBoxes<W>(g.batch * g.count), thresholds{0.25, 2};
  const std::vector<double> wide(boxes.begin(), boxes.end());
  std::vector<W> scores = Random<W>(g.batch * g.count, 0, 20);
  for (W& score : scores) score = std::round(score);
  std::vector<int32_t> expected;
  for (int64_t first = 0; expected.size() < size_t(g.batch * g.most); first += g.count) {
    std::vector<int32_t> order(g.count), kept;
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return scores[first + a] > scores[first + b]; });
    for (const int32_t i : order) {
      const auto covers = [&](int32_t j) {
        return ClippedIou(&wide[(first + i) * kBoxSize], &wide[(first + j) * kBoxSize]) > 0.25;
      };
      if (scores[first + i] > 2 && std::none_of(kept.begin(), kept.end(), covers))
        kept.push_back(i);
    }
    kept.resize(g.most, -1);
    expected.insert(expected.end(), kept.begin(), kept.end());
  }
  const W* limits = memory.Upload(thresholds);
  int32_t* selected = memory.template Scratch<int32_t>(expected.size());
  loops.Suppress(g, {memory.Upload(boxes), memory.Upload(scores), limits, limits + 1}, selected);
  TFA_EXPECT(memory.Download(selected, expected.size()) == expected, g.count);
}

template <typename W, typename Memory, typename Algorithms>
void CheckRotatedCases(Memory& memory, const Algorithms& loops) {
  for (const int count : {1, 2, 15, 16, 17, 31, 33, 64, 65, 130})
    CheckIouOf<W>({2, 3, 5}, {2, count, 5}, memory, loops);
  CheckIouOf<W>({7, 5}, {3, 9, 5}, memory, loops);
  CheckIouOf<W>({2, 2, 7, 5}, {9, 5}, memory, loops);
  CheckIouOf<W>({300, 1, 5}, {300, 1, 5}, memory, loops);
  for (const int count : {0, 1, 17, 600}) {
    for (const int most : {3, 90}) CheckSuppression<W>({3, count, most}, memory, loops);
  }
}

}  // namespace tfa::testing
