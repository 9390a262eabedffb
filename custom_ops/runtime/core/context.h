// What a kernel sees of its host, such as TensorFlow.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "custom_ops/runtime/core/tensor.h"
#include "custom_ops/runtime/core/threads.h"

namespace tfa {

// Each method throws if the op has no such attribute.
class Attributes {
 public:
  virtual bool Bool(const char* name) const = 0;
  virtual float Float(const char* name) const = 0;
  virtual int64_t Int(const char* name) const = 0;
  virtual std::vector<int64_t> Ints(const char* name) const = 0;
  virtual std::string Text(const char* name) const = 0;

 protected:
  ~Attributes() = default;
};

// One call of a kernel.
class Context {
 public:
  // On the kernel's device.
  template <typename T>
  Tensor<const T> Input(int index) {
    const Buffer input = InputBuffer(index);
    return {Typed<T>(input), input.shape};
  }

  template <typename T>
  const T* DeviceScalar(int index, const char* name) {
    const Tensor<const T> input = Input<T>(index);
    RequireRank(input.shape, 0, name);
    return input.data;
  }

  // HostInput, Scalar and Sizes read what the kernel was added with as `host_inputs`.
  template <typename T>
  Tensor<const T> HostInput(int index) {
    const Buffer input = HostInputBuffer(index);
    return {Typed<T>(input), input.shape};
  }

  template <typename T>
  T Scalar(int index, const char* name) {
    const Buffer input = HostInputBuffer(index);
    RequireRank(input.shape, 0, name);
    return *Typed<T>(input);
  }

  // Sizes of output 0, from `first_axis` on. XLA on a GPU knows those without a wait for the input.
  template <typename T>
  Shape Sizes(int index, const char* name, size_t first_axis = 0) {
    if (const Shape known = KnownShapeOfOutput(); !known.empty()) {
      const Shape given = InputBuffer(index).shape;
      if (given.size() == 1 && first_axis + given[0] <= known.size())
        return Shape(known.begin() + first_axis, known.begin() + first_axis + given[0]);
    }
    const Buffer input = HostInputBuffer(index);
    RequireRank(input.shape, 1, name);
    return Shape(Typed<T>(input), Typed<T>(input) + input.shape[0]);
  }

  // Uninitialised. A host that has allocated it already checks the shape instead. It may take over
  // the buffer of one of the `reusable` inputs, so list only inputs whose elements are read before
  // the same elements are written.
  template <typename T>
  T* Output(int index, const Shape& shape, std::initializer_list<int> reusable = {}) {
    return static_cast<T*>(OutputData(index, kDataType<T>, sizeof(T), shape, reusable));
  }

  // Uninitialised memory on the kernel's device, 64-byte aligned, that lasts as long as the call.
  template <typename T>
  T* Scratch(int64_t count) {
    return static_cast<T*>(ScratchData(ElementCount({count, sizeof(T)})));
  }

  virtual Threads threads() const = 0;

  // The `cudaStream_t` of a GPU kernel.
  virtual void* stream() const = 0;

  // Several threads may call these two at once.
  virtual std::string_view View(const String&) const { RefuseStrings(); }
  virtual void Assign(String&, std::string_view) const { RefuseStrings(); }

 protected:
  struct Buffer {
    const void* data;
    Shape shape;
    int type;
  };

  ~Context() = default;

  virtual Buffer InputBuffer(int index) = 0;
  virtual Buffer HostInputBuffer(int index) { return InputBuffer(index); }
  virtual Shape KnownShapeOfOutput() const { return {}; }
  virtual void* OutputData(int index, int type, int64_t element_bytes, const Shape& shape,
                           std::initializer_list<int> reusable) = 0;
  virtual void* ScratchData(int64_t bytes) = 0;

  static void RequireType(int actual, int expected) {
    if (actual != expected)
      Fail(Code::kInternal, "A kernel for dtype ", expected, " met dtype ", actual, ".");
  }

 private:
  template <typename T>
  static const T* Typed(const Buffer& buffer) {
    RequireType(buffer.type, kDataType<T>);
    return static_cast<const T*>(buffer.data);
  }

  [[noreturn]] static void RefuseStrings() {
    Fail(Code::kUnimplemented, "Only TensorFlow's own runtime has strings.");
  }
};

}  // namespace tfa
