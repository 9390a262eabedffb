// Reading an operand as if it were broadcast to the shape of a result.
#pragma once

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

class Broadcast {
 public:
  Broadcast(const Shape& operand, const Shape& result, const char* name) {
    const auto require = [&](bool condition) {
      Require(condition, "`", name, "` must broadcast to shape ", result, ", got ", operand, ".");
    };
    require(operand.size() <= result.size());
    ElementCount(result);
    int64_t stride = 1;
    for (size_t back = 1; back <= result.size(); ++back) {
      const int64_t size = result[result.size() - back];
      const int64_t own = back <= operand.size() ? operand[operand.size() - back] : 1;
      require(own == size || own == 1);
      if (size <= 1) continue;
      if (count_ == 0 || (own == 1) != (runs_[count_ - 1].stride == 0)) {
        require(count_ < kMostRuns);
        runs_[count_++] = {1, own == 1 ? 0 : stride};
      }
      runs_[count_ - 1].size *= size;
      stride *= own;
    }
    if (count_ == 0) runs_[count_++] = {1, 0};
  }

  // Where element `i` of the result is in the operand.
  TFA_HOST_DEVICE int64_t Source(int64_t i) const {
    int64_t source = 0;
    for (int k = 0; k + 1 < count_; i /= runs_[k++].size)
      source += i % runs_[k].size * runs_[k].stride;
    return source + i * runs_[count_ - 1].stride;
  }

  // Within each aligned stretch of this many elements, the source advances by `step`: 0 or 1.
  int64_t stretch() const { return runs_[0].size; }
  int64_t step() const { return runs_[0].stride; }

 private:
  // TensorFlow's own ops take five.
  static constexpr int kMostRuns = 6;

  // Neighbouring axes that the operand all has, or all lacks. The innermost come first.
  struct Run {
    int64_t size, stride;
  } runs_[kMostRuns] = {};
  int count_ = 0;
};

}  // namespace tfa
