// From the argument of a public function, such as an angle, to projective transforms. The host
// does this for either device.
#pragma once

#include "custom_ops/image/resampler/resampler_math.h"
#include "custom_ops/runtime/core/tensor.h"

namespace tfa {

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

// Eight numbers for each transform, for images of the given sides.
template <typename P>
std::vector<P> Matrices(const Motion& motion, const Tensor<const P>& given, int64_t height,
                        int64_t width) {
  const Shape& shape = given.shape;
  const char* name = motion.names.points;
  if (motion.length == 1) {
    Require(shape.size() <= 1, "`", name, "` must be a scalar or a vector, got shape ", shape, ".");
  } else {
    Require((shape.size() == 1 || shape.size() == 2) && shape.back() == motion.length, "`", name,
            "` must have shape [", motion.length, "] or [count, ", motion.length, "], got ", shape,
            ".");
  }
  const int64_t size = given.size();
  for (int64_t i = 0; i < size; ++i)
    Require(std::isfinite(given.data[i]), "`", name, "` must be finite, got ", given.data[i], ".");
  if (motion.kind == Motion::kMatrix) return {given.data, given.data + size};

  std::vector<P> matrices(size / motion.length * 8);
  for (int64_t i = 0; i < size / motion.length; ++i) {
    const P* values = given.data + i * motion.length;
    P* t = &matrices[8 * i];
    t[0] = t[4] = 1;
    if (motion.kind == Motion::kRotation) {
      const P x = P(width - 1) / 2, y = P(height - 1) / 2;
      const P cos = std::cos(double{values[0]}), sin = std::sin(double{values[0]});
      t[0] = cos, t[1] = -sin, t[2] = x - (RoundedProduct(cos, x) - RoundedProduct(sin, y));
      t[3] = sin, t[4] = cos, t[5] = y - (RoundedProduct(sin, x) + RoundedProduct(cos, y));
    } else if (motion.kind == Motion::kShift) {
      t[2] = -values[0], t[5] = -values[1];
    } else {
      t[motion.kind == Motion::kShearX ? 1 : 3] = values[0];
    }
  }
  return matrices;
}

}  // namespace tfa
