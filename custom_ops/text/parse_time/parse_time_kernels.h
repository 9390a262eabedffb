// The kernel, which is for the CPU alone.
#pragma once

#include "custom_ops/runtime/core/library.h"
#include "custom_ops/text/parse_time/parse_time_cpu_format.h"

namespace tfa {

inline int64_t UnitsPerSecond(const std::string& unit) {
  int64_t count = 1;
  for (const char* name : {"SECOND", "MILLISECOND", "MICROSECOND", "NANOSECOND"}) {
    if (unit == name) return count;
    count *= 1000;
  }
  Fail(Code::kInvalidArgument, "`output_unit` is unknown: ", unit, ".");
}

class ParseTimeKernel : public Kernel {
 public:
  explicit ParseTimeKernel(const Attributes& attributes)
      : format_(attributes.Text("time_format")),
        per_second_(UnitsPerSecond(attributes.Text("output_unit"))) {}

  void Compute(Context& context) const override {
    const auto strings = context.Input<String>(0);
    int64_t* times = context.Output<int64_t>(0, strings.shape);
    context.threads().For(strings.size(), BlockFor(200), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i)
        times[i] = format_.Parse(context.View(strings.data[i]), per_second_);
    });
  }

 private:
  const TimeFormat format_;
  const int64_t per_second_;
};

inline void AddParseTimeKernels(Library& library) {
  library.AddKernel<ParseTimeKernel>("Addons>ParseTime", Device::kCpu);
}

}  // namespace tfa
