// Turning the hue and scaling saturation and value in YIQ is one 3x3 matrix on RGB.
#pragma once

#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

using HsvTypes = Types<uint8_t, int8_t, int16_t, int32_t, int64_t, Half, float, double, BFloat16>;

template <typename W>
struct ColourMatrix {
  W at[3][3];

  // V is W or a vector of it.
  template <typename V>
  TFA_HOST_DEVICE V Channel(int c, V red, V green, V blue) const {
    return at[c][0] * red + at[c][1] * green + at[c][2] * blue;
  }

  TFA_HOST_DEVICE ColourMatrix Transposed() const {
    ColourMatrix result;
    for (int i = 0; i < 9; ++i) result.at[i / 3][i % 3] = at[i % 3][i / 3];
    return result;
  }
};

// A colour is its grey plus its chroma, and the hue turns the chroma. Written so, the neutral
// arguments give the identity without rounding errors off the diagonal.
template <typename W>
TFA_HOST_DEVICE ColourMatrix<W> HsvMatrix(double hue, double saturation, double value) {
  // NTSC's weights. The same are in tensorflow_addons/image/_color/hsv_in_yiq_op.py.
  constexpr double kY[] = {0.299, 0.587, 0.114};
  constexpr double kI[] = {0.596, -0.274, -0.322};
  constexpr double kQ[] = {0.211, -0.523, 0.312};
  const auto cross = [](const double* a, const double* b, int c) {
    return a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
  };
  double determinant = 0;
  for (int c = 0; c < 3; ++c) determinant += kY[c] * cross(kI, kQ, c);
  const double cosine = std::cos(hue), sine = std::sin(hue);
  ColourMatrix<W> matrix;
  for (int to = 0; to < 3; ++to) {
    const double per_i = cross(kQ, kY, to) / determinant, per_q = cross(kY, kI, to) / determinant;
    for (int from = 0; from < 3; ++from) {
      const double chroma = (to == from) - kY[from], turned = per_q * kI[from] - per_i * kQ[from];
      matrix.at[to][from] = value * (kY[from] + saturation * (cosine * chroma + sine * turned));
    }
  }
  return matrix;
}

// One pixel. `to` may be `from`.
template <typename T>
struct PixelStep {
  ColourMatrix<Wide<T>> matrix;
  const T* from;
  T* to;

  TFA_HOST_DEVICE void operator()(int64_t pixel) const {
    const T* rgb = from + 3 * pixel;
    const Wide<T> red = Widen(rgb[0]), green = Widen(rgb[1]), blue = Widen(rgb[2]);
    for (int c = 0; c < 3; ++c) to[3 * pixel + c] = Narrow<T>(matrix.Channel(c, red, green, blue));
  }
};

// Makes the step of the gradient, on the device that holds the adjustments.
template <typename T>
struct MakeStepBack {
  const float *hue, *saturation, *value;
  const T* from;
  T* to;

  TFA_HOST_DEVICE PixelStep<T> operator()() const {
    const bool is_finite =
        std::isfinite(*hue) && std::isfinite(*saturation) && std::isfinite(*value);
    return {HsvMatrix<Wide<T>>(*hue, *saturation, is_finite ? *value : NAN).Transposed(), from, to};
  }
};

}  // namespace tfa
