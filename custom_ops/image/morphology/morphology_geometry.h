// A checked footprint, laid over a batch of volumes. An image is a volume of one slice.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/algorithms/images.h"

namespace tfa {

// The same limit is in tensorflow_addons/image/_morphology/footprints.py.
constexpr int64_t kLongestSide = 1 << 16;

// Neighbours along a row. The first lies at these offsets from the pixel that is computed.
struct FootprintRun {
  int64_t z, y, x, length;
};

// How far a footprint reaches along one axis.
struct Reach {
  int64_t before, after;

  TFA_HOST_DEVICE int64_t margin() const { return before + after; }
  TFA_HOST_DEVICE int64_t side() const { return before + after + 1; }
};

// Axes 0, 1 and 2 are the depth, the height and the width.
struct Volumes {
  int64_t batch, sizes[3], channels;

  TFA_HOST_DEVICE int64_t stride(int axis) const {
    return channels * (axis < 2 ? sizes[2] : 1) * (axis < 1 ? sizes[1] : 1);
  }
  TFA_HOST_DEVICE int64_t size() const { return batch * sizes[0] * stride(0); }
};

// One dilation or erosion, without the parts of the footprint that never meet a pixel.
struct MorphologyStage {
  Volumes volumes;
  bool erodes, is_box;
  Reach reach[3];
  std::vector<FootprintRun> runs;  // In the order of the pixels. A box has none.
};

using MorphologyStages = std::vector<MorphologyStage>;

// The attributes. `mask` has a "0" or a "1" for each cell, row by row, or is empty for a box.
class Footprint {
 public:
  Footprint(Shape sides, const std::string& mask)
      : sides_(std::move(sides)), is_box_(mask.empty()) {
    const auto is_side = [](int64_t side) { return 1 <= side && side <= kLongestSide; };
    Require(sides_.size() >= (is_box_ ? 1u : 2u) && sides_.size() <= 3 &&
                std::all_of(sides_.begin(), sides_.end(), is_side),
            "`footprint` must have two or three sides from 1 to ", kLongestSide, ", got ", sides_,
            ".");
    if (is_box_) return;
    const int64_t cells = mask.size(), width = sides_.back(), height = sides_[sides_.size() - 2];
    Require(cells == ElementCount(sides_) && cells <= INT32_MAX &&
                mask.find_first_not_of("01") == mask.npos && mask.find('1') != mask.npos,
            "`footprint` must have a 0 or a 1 for each cell of ", sides_, ", and not only zeros.");
    const int64_t depth = cells / width / height;
    for (int64_t cell = 0; cell < cells; ++cell) {
      if (mask[cell] == '0') continue;
      const int64_t x = cell % width, row = cell / width;
      if (x == 0 || mask[cell - 1] == '0')
        runs_.push_back({row / height - depth / 2, row % height - height / 2, x - width / 2, 0});
      ++runs_.back().length;
    }
  }

  MorphologyStages Stages(const Shape& images, const std::string& operation) const {
    const bool is_volume = images.size() == 5;
    Require(images.size() >= 2 && images.size() <= 5, "`images` must have rank 2 to 5, got shape ",
            images, ".");
    Require(sides_.size() == 1 || sides_.size() == 2u + is_volume, "`footprint` must have ",
            2 + is_volume, " axes for `images` of shape ", images, ", got sides ", sides_, ".");
    Shape shape = is_volume ? images : WithFourAxes(images, "images");
    Shape sides = sides_.size() == 1 ? Shape(2 + is_volume, sides_[0]) : sides_;
    if (!is_volume) shape.insert(shape.begin() + 1, 1), sides.insert(sides.begin(), 1);
    if (ElementCount(shape) == 0) return {};

    const Volumes volumes{shape[0], {shape[1], shape[2], shape[3]}, shape[4]};
    const bool erodes_first = operation == "erosion" || operation == "opening";
    MorphologyStages stages{Stage(volumes, sides, erodes_first)};
    if (operation == "opening" || operation == "closing")
      stages.push_back(Stage(volumes, sides, !erodes_first));
    return stages;
  }

 private:
  // A dilation takes the footprint mirrored, so that an opening never exceeds the image.
  MorphologyStage Stage(const Volumes& volumes, const Shape& sides, bool erodes) const {
    MorphologyStage stage{volumes, erodes, is_box_, {}, {}};
    const auto cover = [&](int axis, int64_t low, int64_t high) {
      Reach& reach = stage.reach[axis];
      const int64_t most = volumes.sizes[axis] - 1;
      reach = {std::clamp(-low, reach.before, most), std::clamp(high, reach.after, most)};
    };
    for (int axis = 0; is_box_ && axis < 3; ++axis)
      cover(axis, -((sides[axis] - !erodes) / 2), (sides[axis] - erodes) / 2);
    for (FootprintRun run : runs_) {
      if (!erodes) run = {-run.z, -run.y, 1 - run.x - run.length, run.length};
      const int64_t first = std::max(run.x, 1 - volumes.sizes[2]);
      const int64_t end = std::min(run.x + run.length, volumes.sizes[2]);
      if (std::abs(run.z) >= volumes.sizes[0] || std::abs(run.y) >= volumes.sizes[1] ||
          first >= end) {
        continue;
      }
      stage.runs.push_back({run.z, run.y, first, end - first});
      cover(0, run.z, run.z), cover(1, run.y, run.y), cover(2, first, end - 1);
    }
    if (!erodes) std::reverse(stage.runs.begin(), stage.runs.end());
    return stage;
  }

  Shape sides_;
  bool is_box_;
  std::vector<FootprintRun> runs_;
};

}  // namespace tfa
