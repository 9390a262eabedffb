// The CPU loops.
#pragma once

#include "custom_ops/image/deform_conv/deform_conv_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct DeformConvCpu {
  using W = Wide<T>;

  Threads threads;

  void Columns(const DeformGeometry& g, const T* images, Deformation<const W> by, T* columns) const;
  void OffsetsGradient(const DeformGeometry& g, const T* images, Deformation<const W> by,
                       const T* upstream, Deformation<W> gradient) const;
  // The images must not be empty.
  void ImagesGradient(const DeformGeometry& g, Deformation<const W> by, const T* upstream,
                      W* gradient) const;
};

template <typename T>
struct ProductInputs {
  const T* images;
  Deformation<const T> by;
  const T* kernel;  // [taps, channels, filters]
  int64_t filters;
};

template <typename T>
struct ProductGradients {
  T* columns;
  Deformation<T> by;
  T* kernel;
};

// The columns times a kernel of one group, without ever holding all the columns. There must be a
// filter. A GPU has no such op: its matrix units make TensorFlow's own product the faster way.
template <Isa kIsa, typename T>
struct DeformProductCpu {
  Threads threads;

  void Forward(const DeformGeometry& g, const ProductInputs<T>& in, T* product) const;
  void Backward(const DeformGeometry& g, const ProductInputs<T>& in, const T* upstream,
                const ProductGradients<T>& of) const;
};

}  // namespace tfa
