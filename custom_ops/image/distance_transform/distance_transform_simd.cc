#include "custom_ops/image/distance_transform/distance_transform_cpu.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

// Sweeps `count` neighbouring columns down and up.
template <typename W>
void SweepColumns(const uint8_t* __restrict image, int64_t height, int64_t stride, int64_t count,
                  W* __restrict vertical) {
  for (int64_t i = 0; i < count; ++i) vertical[i] = image[i] ? INFINITY : 0;
  for (int64_t row = stride; row < height * stride; row += stride) {
    for (int64_t i = row; i < row + count; ++i) {
      const W further = vertical[i - stride] + 1;
      vertical[i] = image[i] ? further : 0;
    }
  }
  for (int64_t row = (height - 2) * stride; row >= 0; row -= stride) {
    for (int64_t i = row; i < row + count; ++i)
      vertical[i] = Min(vertical[i], vertical[i + stride] + 1);
  }
}

// Where every zero is near, trying the columns outwards for a vector of pixels at once is much
// faster than the envelope. The reach is bounded, so a row still takes linear time.
class NearSearch {
 public:
  explicit NearSearch(const Planes& planes)
      : length_(planes.row_length()),
        step_(planes.channels),
        reach_(std::min<int64_t>(kFar - 1, planes.width - 1)),
        squares_(length_ + 2 * reach_ * step_ + kStep, kFar * kFar),
        best_(length_ + kStep) {}

  // Turns vertical distances into Euclidean ones, unless one of those is too long.
  template <typename W>
  bool Solve(W* row) {
    int16_t *squares = &squares_[reach_ * step_], *best = best_.data();
    for (int64_t i = 0; i < length_; ++i) {
      const int16_t near = static_cast<int32_t>(Min(row[i], W{kFar}));
      best[i] = squares[i] = near * near;
    }
    for (int64_t i = 0; i < length_; i += kStep) {
      V least = LoadRaw<V>(best + i);
      for (int64_t d = 1; d <= reach_ && AnyAbove(least, d * d);) {
        for (const int64_t last = std::min(d + 7, reach_); d <= last; ++d) {
          const V left = LoadRaw<V>(squares + i - d * step_);
          const V right = LoadRaw<V>(squares + i + d * step_);
          const V square = (left < right ? left : right) + static_cast<int16_t>(d * d);
          least = square < least ? square : least;
        }
      }
      if (AnyAbove(least, kFar * kFar - 1)) return false;
      StoreRaw(least, best + i);
    }
    for (int64_t i = 0; i < length_; ++i) row[i] = std::sqrt(static_cast<W>(best[i]));
    return true;
  }

 private:
  using V = Vec<int16_t>;
  static constexpr int kStep = kLaneCount<V>;
  static constexpr int kFar = 127;  // Two of its squares add up within 16 bits.

  static TFA_INLINE bool AnyAbove(V values, int16_t limit) {
    const auto above = BitCast<Vec<uint64_t>>(values > limit);
    uint64_t any = 0;
    for (int i = 0; i < kLaneCount<Vec<uint64_t>>; ++i) any |= above[i];
    return any;
  }

  const int64_t length_, step_, reach_;
  std::vector<int16_t> squares_;  // Between margins that are far.
  std::vector<int16_t> best_;     // Zero past the end, so that those lanes ask for no search.
};

}  // namespace

template <Isa kIsa, typename W>
void DistanceTransformCpu<kIsa, W>::Forward(const Planes& planes, const uint8_t* images,
                                            W* distances) const {
  if (planes.size() == 0) return;
  const int64_t length = planes.row_length(), height = planes.height;
  const int64_t strip = std::min<int64_t>(256, length), strips = CeilDiv(length, strip);
  threads.For(planes.batch * strips, BlockFor(height * strip), [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      const int64_t x = index % strips * strip, at = index / strips * height * length + x;
      SweepColumns(images + at, height, length, std::min(strip, length - x), distances + at);
    }
  });
  threads.For(planes.batch * height, BlockFor(4 * length), [&](int64_t begin, int64_t end) {
    NearSearch search(planes);
    std::vector<W> vertical;
    for (W* row = distances + begin * length; row < distances + end * length; row += length) {
      if (search.Solve(row)) continue;
      vertical.assign(row, row + length);
      for (int64_t c = 0; c < planes.channels; ++c)
        Envelope<W>{&vertical[c], row + c, planes.width, planes.channels}.Solve(kFarthest<W>);
    }
  });
}

template struct DistanceTransformCpu<kThisIsa, float>;
template struct DistanceTransformCpu<kThisIsa, double>;

}  // namespace tfa
