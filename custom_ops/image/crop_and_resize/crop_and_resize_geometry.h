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

// How an op calls two of its inputs.
struct CropNames {
  const char *image = "image", *size = "crop_size";
};

inline CropGeometry CheckCrop(const Shape& image, const Shape& boxes, const Shape& box_indices,
                              const Shape& crop_size, bool nearest, CropNames names = {}) {
  RequireRank(image, 4, names.image);
  Require(image[0] >= 0 && image[1] > 0 && image[2] > 0 && image[3] >= 0, "`", names.image,
          "` must have a positive height and width, got shape ", image, ".");
  RequireRank(boxes, 2, "boxes");
  RequireShape(boxes, {boxes[0], 4}, "boxes");
  RequireShape(box_indices, {boxes[0]}, "box_indices");
  Require(crop_size.size() == 2 && std::min(crop_size[0], crop_size[1]) > 0 &&
              std::max(crop_size[0], crop_size[1]) <= INT32_MAX,
          "`", names.size, "` must be two positive 32-bit integers, got ", crop_size, ".");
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

// Each box's image, and one of its corners: one that is not finite, if there is such a one.
template <typename W>
struct BoxSummaries {
  struct Summary {
    W corner;
    int32_t image;
  };

  Boxes<W> boxes;

  TFA_HOST_DEVICE Summary operator[](int64_t box) const {
    W corner = 0;
    for (int i = 4; i-- > 0;)
      corner = IsNotFinite{}(boxes.corners[4 * box + i]) ? boxes.corners[4 * box + i] : corner;
    return {corner, boxes.images[box]};
  }
};

struct IsBadBox {
  int64_t batch;

  template <typename Summary>
  TFA_HOST_DEVICE bool operator()(Summary box) const {
    return IsNotFinite{}(box.corner) || IsOutside{batch}(box.image);
  }
};

// In one search, since a GPU waits for each.
template <typename Backend, typename W>
void CheckBoxes(const Backend& backend, const CropGeometry& g, Boxes<W> boxes) {
  const auto bad = backend.Find(BoxSummaries<W>{boxes}, g.boxes, IsBadBox{g.batch});
  if (!bad) return;
  Require(std::isfinite(bad->value.corner), "`boxes` must be finite, got ", bad->value.corner,
          " in box ", bad->position, ".");
  Fail(Code::kInvalidArgument, "`box_indices` must be in [0, ", g.batch, "), got ",
       bad->value.image, " for box ", bad->position, ".");
}

}  // namespace tfa
