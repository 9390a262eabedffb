#include "custom_ops/activations/activation_cpu.h"
#include "custom_ops/activations/activation_kernels.h"
#include "custom_ops/runtime/schema.h"

namespace tfa {
namespace {

struct Cpu {
  static constexpr Device kDevice = Device::kCpu;

  template <typename Activation, typename T>
  static void Forward(Context& context, Activation activation, int64_t count, const T* x, T* y) {
    WithIsa(ActiveIsa(), [&](auto isa) {
      ActivationLoops<isa, Activation, T>::Forward(context.threads(), activation, count, x, y);
    });
  }

  template <typename Activation, typename T>
  static void Backward(Context& context, Activation activation, int64_t count, const T* dy,
                       const T* x, T* dx) {
    WithIsa(ActiveIsa(), [&](auto isa) {
      ActivationLoops<isa, Activation, T>::Backward(context.threads(), activation, count, dy, x,
                                                    dx);
    });
  }
};

void RegisterSchemas(const std::string& op, std::vector<const char*> attributes = {}) {
  attributes.push_back("T: {half, bfloat16, float, double}");
  RegisterOp<LikeInputs<0>>({op.c_str(), {"features: T"}, {"activations: T"}, attributes});
  RegisterOp<LikeInputs<1>>(
      {(op + "Grad").c_str(), {"gradients: T", "features: T"}, {"backprops: T"}, attributes});
}

const OnLoad registration([] {
  // A float attribute has 32 bits. `float64_bounds`, if given, overrides with two doubles' bits.
  for (const char* op : {"Addons>Hardshrink", "Addons>Softshrink"}) {
    RegisterSchemas(
        op, {"lower: float = -0.5", "upper: float = 0.5", "float64_bounds: list(int) = []"});
  }
  for (const char* op : {"Addons>Tanhshrink", "Addons>Lisht", "Addons>Mish"}) RegisterSchemas(op);
  RegisterSchemas("Addons>Gelu", {"approximate: bool = true"});
  RegisterActivationKernels<Cpu>();
});

}  // namespace
}  // namespace tfa
