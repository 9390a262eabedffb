// The overlap of two rotated boxes and its gradient. V is float, double or a vector of pairs.
//
// Clamping each point of one box's outline into the other box gives a closed curve around just
// their intersection. Its area, the integral of x dy, is a sum over four edges that is continuous
// in every input. So no corner is ever classified, and edges that coincide need no special case.
#pragma once

#include "custom_ops/image/rotated_boxes/rotated_boxes_geometry.h"
#include "custom_ops/runtime/core/vector_math.h"

namespace tfa {

// Its width runs along (cos, -sin) and its height along (sin, cos), since y points down.
template <typename V>
struct RotatedBox {
  V x, y, half_width, half_height, cos, sin;

  TFA_HOST_DEVICE V ReachX() const { return half_width * Abs(cos) + half_height * Abs(sin); }
  TFA_HOST_DEVICE V ReachY() const { return half_width * Abs(sin) + half_height * Abs(cos); }
};

template <typename W>
TFA_HOST_DEVICE RotatedBox<W> ReadBox(const W* boxes, int64_t index) {
  const W* box = boxes + index * kBoxSize;
  return {box[0],           box[1],          Max(box[2] / 2, 0), Max(box[3] / 2, 0),
          std::cos(box[4]), std::sin(box[4])};
}

// Whether the upright boxes around the two meet.
template <typename V>
TFA_HOST_DEVICE auto AreNear(const RotatedBox<V>& a, const RotatedBox<V>& b) {
  return (Abs(a.x - b.x) <= a.ReachX() + b.ReachX()) & (Abs(a.y - b.y) <= a.ReachY() + b.ReachY());
}

// A gradient for each number of a box.
template <typename V>
struct BoxSlopes {
  V of[kBoxSize];
};

// A box as seen from another, its frame, in units of the longest half side of the two.
template <typename V>
class BoxPair {
 public:
  TFA_HOST_DEVICE BoxPair(const RotatedBox<V>& box, const RotatedBox<V>& frame)
      : world_cos_(box.cos), world_sin_(box.sin) {
    constexpr W kLeast = std::numeric_limits<W>::min();
    const V longest =
        Max(Max(box.half_width, box.half_height), Max(frame.half_width, frame.half_height));
    unit_ = 1 / Clamp(longest, kLeast, 1 / kLeast);
    // Subtracting first keeps the digits of boxes far from the origin, and of nearly equal angles.
    const V dx = Clamp((box.x - frame.x) * unit_, -8, 8),
            dy = Clamp((box.y - frame.y) * unit_, -8, 8);
    const V dcos = box.cos - frame.cos, dsin = box.sin - frame.sin;
    box_ = {dx * frame.cos - dy * frame.sin,
            dx * frame.sin + dy * frame.cos,
            box.half_width * unit_,
            box.half_height * unit_,
            1 + (dcos * frame.cos + dsin * frame.sin),
            dsin * frame.cos - dcos * frame.sin};
    right_ = frame.half_width * unit_;
    bottom_ = frame.half_height * unit_;

    const V area = 4 * box_.half_width * box_.half_height, frame_area = 4 * right_ * bottom_;
    const V smaller = Min(area, frame_area);
    const V common = Overlap() ? Min(Max(ClampedArea(), V{}), smaller) : V{};
    union_ = common > 0 ? Max(area, frame_area) + (smaller - common) : Splat<V>(1);
    iou_ = common / union_;
  }

  TFA_HOST_DEVICE V iou() const { return iou_; }

  // Of the IoU, for the first box. The intersection grows by the speed at which each edge moves
  // outwards, summed over the part of it that is inside the frame.
  TFA_HOST_DEVICE BoxSlopes<V> Slopes() const {
    const V a = box_.half_width, b = box_.half_height, c = box_.cos, s = box_.sin;
    const Part right = Inside(box_.x + a * c, box_.y - a * s, s, c, b);
    const Part left = Inside(box_.x - a * c, box_.y + a * s, s, c, b);
    const Part bottom = Inside(box_.x + b * s, box_.y + b * c, c, -s, a);
    const Part top = Inside(box_.x - b * s, box_.y - b * c, c, -s, a);
    const V by_common = iou_ > 0 ? (1 + iou_) / union_ : V{}, by_area = iou_ / union_;
    const V along = right.length - left.length, across = bottom.length - top.length;
    return {{(along * world_cos_ + across * world_sin_) * by_common * unit_,
             (across * world_cos_ - along * world_sin_) * by_common * unit_,
             ((right.length + left.length) / 2 * by_common - 2 * b * by_area) * unit_,
             ((bottom.length + top.length) / 2 * by_common - 2 * a * by_area) * unit_,
             ((right.moment - left.moment) - (bottom.moment - top.moment)) * by_common}};
  }

 private:
  using W = Lane<V>;

  // Less counts as zero in a divisor.
  static constexpr W kTiny = 1e-18;

  // No side of either box separates them. This makes the area of boxes that are apart exactly zero.
  TFA_HOST_DEVICE auto Overlap() const {
    const V x = box_.x, y = box_.y, c = box_.cos, s = box_.sin;
    return (Abs(x) < right_ + box_.ReachX()) & (Abs(y) < bottom_ + box_.ReachY()) &
           (Abs(x * c - y * s) < box_.half_width + right_ * Abs(c) + bottom_ * Abs(s)) &
           (Abs(x * s + y * c) < box_.half_height + right_ * Abs(s) + bottom_ * Abs(c));
  }

  TFA_HOST_DEVICE static V Within(V x, V limit) { return Min(Max(x, -limit), limit); }

  TFA_HOST_DEVICE V ClampedArea() const {
    const V ax = box_.half_width * box_.cos, ay = -box_.half_width * box_.sin;
    const V bx = box_.half_height * box_.sin, by = box_.half_height * box_.cos;
    const V xs[] = {box_.x + (ax - bx), box_.x + (ax + bx), box_.x - (ax - bx), box_.x - (ax + bx)};
    const V ys[] = {box_.y + (ay - by), box_.y + (ay + by), box_.y - (ay - by), box_.y - (ay + by)};
    return (UnderEdge(xs[0], ys[0], xs[1], ys[1]) + UnderEdge(xs[2], ys[2], xs[3], ys[3])) +
           (UnderEdge(xs[1], ys[1], xs[2], ys[2]) + UnderEdge(xs[3], ys[3], xs[0], ys[0]));
  }

  // The integral of x dy along an edge, with both clamped into the frame.
  TFA_HOST_DEVICE V UnderEdge(V x0, V y0, V x1, V y1) const {
    const V from = Within(y0, bottom_), to = Within(y1, bottom_);
    const V slope = (x1 - x0) / (Abs(y1 - y0) < kTiny ? Splat<V>(1) : y1 - y0);
    const V first = x0 + (from - y0) * slope, last = x1 + (to - y1) * slope;
    const V low = Min(first, last), high = Max(first, last), per_x = 1 / Max(high - low, kTiny);
    // The shares of the edge that are to the right of the frame and to its left.
    const V after = Clamp((high - right_) * per_x, 0, 1),
            before = Clamp((-right_ - low) * per_x, 0, 1);
    const V middle = (Within(low, right_) + Within(high, right_)) / 2;
    return (to - from) * ((after - before) * right_ + (1 - after - before) * middle);
  }

  struct Part {
    V length, moment;  // The second is about the middle of the edge.
  };

  // Of the edge through (x, y) that goes `half` each way along (dx, dy).
  TFA_HOST_DEVICE Part Inside(V x, V y, V dx, V dy, V half) const {
    V from = -half, to = half, weight = Splat<V>(1);
    Clip(x, dx, right_, from, to, weight);
    Clip(y, dy, bottom_, from, to, weight);
    const V length = Max(to - from, V{}) * weight;
    return {length, length * (from + to) / 2};
  }

  // An edge that lies on the frame's is at a kink. It counts half, for the mean of both slopes.
  TFA_HOST_DEVICE static void Clip(V at, V step, V limit, V& from, V& to, V& weight) {
    const V one = Splat<V>(1), per_step = 1 / (Abs(step) < kTiny ? one : step);
    const V a = (-limit - at) * per_step, b = (limit - at) * per_step;
    from = Abs(step) < kTiny ? from : Max(from, Min(a, b));
    to = Abs(step) < kTiny ? to : Min(to, Max(a, b));
    const V share = Abs(at) < limit ? one : Abs(at) > limit ? V{} : one / 2;
    weight *= Abs(step) < kTiny ? share : one;
  }

  RotatedBox<V> box_;
  V right_, bottom_;  // Where the frame ends.
  V world_cos_, world_sin_, unit_, union_, iou_;
};

template <typename W>
struct SuppressionInputs {
  const W *boxes, *scores, *iou_threshold, *score_threshold;
};

// Whether candidate `a` comes before `b`: of equal scores, the earlier does.
template <typename W>
TFA_HOST_DEVICE bool Outranks(const W* scores, int32_t a, int32_t b) {
  return scores[a] > scores[b] || (scores[a] == scores[b] && a < b);
}

}  // namespace tfa
