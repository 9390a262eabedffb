// The ops and kernels of one shared object. An op declares them once, and each host reads them.
#pragma once

#include <memory>

#include "custom_ops/runtime/core/context.h"
#include "custom_ops/runtime/core/schema.h"

namespace tfa {

enum class Device { kCpu, kGpu };

struct Kernel {
  virtual ~Kernel() = default;

  // Several threads may call it at once.
  virtual void Compute(Context& context) const = 0;
};

struct TypeConstraint {
  const char* attribute;
  int type;
};

struct KernelEntry {
  std::string op;
  Device device;
  std::vector<TypeConstraint> types;
  // The inputs that a GPU kernel reads on the host.
  std::vector<const char*> host_inputs;
  std::unique_ptr<Kernel> (*create)(const Attributes&);
};

struct Library {
  std::vector<Schema> ops;
  std::vector<KernelEntry> kernels;

  void AddOp(Schema schema) { ops.push_back(std::move(schema)); }

  // K derives from Kernel, and is constructed from the op's attributes or from nothing.
  template <typename K>
  void AddKernel(std::string op, Device device, std::vector<TypeConstraint> types = {},
                 std::vector<const char*> host_inputs = {}) {
    kernels.push_back({std::move(op), device, std::move(types), std::move(host_inputs), Create<K>});
  }

 private:
  template <typename K>
  static std::unique_ptr<Kernel> Create([[maybe_unused]] const Attributes& attributes) {
    if constexpr (std::is_default_constructible_v<K>) {
      return std::make_unique<K>();
    } else {
      return std::make_unique<K>(attributes);
    }
  }
};

// Each `*_op.cc` and `*_op.cu` defines this.
void Declare(Library& library);

// What Declare gave. It is exported, so that tools/gpu can host the very libraries that ship.
extern "C" TFA_EXPORT const Library* TfaLibrary();

}  // namespace tfa
