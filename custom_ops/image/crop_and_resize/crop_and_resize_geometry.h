// The checked sizes of a crop_and_resize, and the checks of its boxes.
#pragma once

#include <cmath>

#include "custom_ops/runtime/algorithms/search.h"

namespace tfa {

struct CropGeometry {
  int64_t batch, height, width, channels;
  int64_t boxes, crop_height, crop_width;
  bool nearest;

  Shape image_shape() const { return {batch, height, width, channels}; }
  Shape crops_shape() const { return {boxes, crop_height, crop_width, channels}; }
};

inline CropGeometry CheckCrop(const Shape& image, const Shape& boxes, const Shape& box_indices,
                              const Shape& crop_size, bool nearest) {
  RequireRank(image, 4, "image");
  Require(image[0] >= 0 && image[1] > 0 && image[2] > 0 && image[3] >= 0,
          "`image` must have a positive height and width, got shape ", image, ".");
  RequireRank(boxes, 2, "boxes");
  RequireShape(boxes, {boxes[0], 4}, "boxes");
  RequireShape(box_indices, {boxes[0]}, "box_indices");
  Require(crop_size.size() == 2 && crop_size[0] > 0 && crop_size[1] > 0,
          "`crop_size` must be two positive integers, got ", crop_size, ".");
  const CropGeometry g{image[0], image[1],     image[2],     image[3],
                       boxes[0], crop_size[0], crop_size[1], nearest};
  ElementCount(g.image_shape());
  ElementCount(g.crops_shape());
  return g;
}

// Box i is corners[4 * i ...] = y1, x1, y2, x2, in image images[i].
template <typename W>
struct Boxes {
  const W* corners;
  const int32_t* images;
};

struct IsNotFinite {
  template <typename W>
  TFA_HOST_DEVICE bool operator()(W x) const {
    return !std::isfinite(x);
  }
};

template <typename Backend, typename W>
void CheckBoxes(const Backend& backend, const CropGeometry& g, Boxes<W> boxes) {
  if (const auto bad = backend.Find(boxes.corners, 4 * g.boxes, IsNotFinite{})) {
    Fail(Code::kInvalidArgument, "`boxes` must be finite, got ", bad->value, " in box ",
         bad->position / 4, ".");
  }
  if (const auto bad = backend.Find(boxes.images, g.boxes, IsOutside{g.batch})) {
    Fail(Code::kInvalidArgument, "`box_indices` must be in [0, ", g.batch, "), got ", bad->value,
         " for box ", bad->position, ".");
  }
}

}  // namespace tfa
