// The shapes of a call, checked once for forward and gradient, CPU and GPU.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/algorithms/images.h"
#include "custom_ops/runtime/sampling/geometry.h"

namespace tfa {

// Up to here float32 tells neighbouring pixels apart.
constexpr int64_t kLongestSide = 1 << 24;

// The height and the width are the last two sides, also of a volume.
inline Sampling CheckedSampling(const Shape& images, int64_t points, const char* name) {
  const auto channels = images.end() - 1;
  Require(*std::max_element(images.begin() + 1, channels) <= kLongestSide, "`", name,
          "` must have sides of at most ", kLongestSide, ", got shape ", images, ".");
  const int64_t outputs = ElementCount({images[0], points, *channels});
  Require(ElementCount(images) > 0 || outputs == 0, "`", name,
          "` must have a pixel to sample, got shape ", images, ".");
  return {images[0], channels[-2], channels[-1], *channels, points};
}

// How an op calls its two inputs.
struct InputNames {
  const char *images, *points;
};

// The shape that the points of `interpolate_bilinear`, or a flow, broadcast to.
inline Shape BroadcastPoints(const Shape& images, const Shape& points, Layout layout,
                             InputNames names) {
  RequireRank(images, 4, names.images);
  RequireRank(points, layout == Layout::kFlow ? 4 : 3, names.points);
  const Shape full = layout == Layout::kFlow ? Shape{images[0], images[1], images[2], 2}
                                             : Shape{images[0], points[1], 2};
  const auto fits = [](int64_t given, int64_t wanted) { return given == wanted || given == 1; };
  Require(points.back() == 2 && std::equal(points.begin(), points.end(), full.begin(), fits), "`",
          names.points, "` must have shape ", full, " or broadcast to it, got ", points, ".");
  return full;
}

inline Sampling SamplingAtPoints(const Shape& images, const Shape& points, Layout layout,
                                 Border border, InputNames names) {
  RequireRank(images, 4, names.images);
  Require(points.size() >= 2 && points.front() == images[0] && points.back() == 2, "`",
          names.points, "` must have shape [", images[0], ", ..., 2], got ", points, ".");
  if (layout == Layout::kFlow)
    RequireShape(points, {images[0], images[1], images[2], 2}, names.points);
  const int64_t count = ElementCount(Shape(points.begin() + 1, points.end() - 1));
  Sampling sampling = CheckedSampling(images, count, names.images);
  sampling.columns = images[2];
  sampling.layout = layout;
  sampling.border = border;
  return sampling;
}

// The argument of a public function, such as an angle, that stands for projective transforms.
struct Motion {
  enum Kind { kMatrix, kRotation, kShift, kShearX, kShearY } kind;
  int length;  // How many numbers one image takes.
  InputNames names;
  const char* fill_name;
};

// The same table is in tensorflow_addons/image/_geometry/transform_py.py.
inline Motion MotionCalled(const std::string& function) {
  if (function == "rotate") return {Motion::kRotation, 1, {"images", "angles"}, "fill_value"};
  if (function == "translate") return {Motion::kShift, 2, {"images", "translations"}, "fill_value"};
  if (function == "translate_xy") return {Motion::kShift, 2, {"image", "translate_to"}, "replace"};
  if (function == "shear_x") return {Motion::kShearX, 1, {"image", "level"}, "replace"};
  if (function == "shear_y") return {Motion::kShearY, 1, {"image", "level"}, "replace"};
  return {Motion::kMatrix, 8, {"images", "transforms"}, "fill_value"};
}

inline int64_t CountTransforms(const Motion& motion, const Shape& shape) {
  const char* name = motion.names.points;
  if (motion.length == 1) {
    Require(shape.size() <= 1, "`", name, "` must be a scalar or a vector, got shape ", shape, ".");
  } else {
    Require((shape.size() == 1 || shape.size() == 2) && shape.back() == motion.length, "`", name,
            "` must have shape [", motion.length, "] or [count, ", motion.length, "], got ", shape,
            ".");
  }
  return ElementCount(shape) / motion.length;
}

inline Sampling SamplingByTransform(const Shape& images, int64_t transforms,
                                    const Shape& output_size, Border border, int taps,
                                    InputNames names = {"images", "transforms"}) {
  Require(transforms == 1 || transforms == images[0], "`", names.points,
          "` must be given once, or once for each image; got ", transforms, " for a batch of ",
          images[0], ".");
  CheckedSampling(images, 0, names.images);
  for (const int64_t side : output_size) {
    Require(0 <= side && side <= kLongestSide, "`output_shape` must hold sizes from 0 to ",
            kLongestSide, ", got ", output_size, ".");
  }
  Sampling sampling = CheckedSampling(images, output_size[0] * output_size[1], names.images);
  sampling.columns = output_size[1];
  sampling.shared = transforms == 1;
  sampling.layout = Layout::kProjective;
  sampling.border = border;
  sampling.taps = taps;
  return sampling;
}

}  // namespace tfa
