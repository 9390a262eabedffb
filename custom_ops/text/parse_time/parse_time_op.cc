#include "custom_ops/runtime/kernel.h"
#include "custom_ops/runtime/schema.h"
#include "custom_ops/runtime/tf_internals.h"
#include "custom_ops/text/parse_time/time_format.h"

namespace tfa {
namespace {

int64_t UnitsPerSecond(const std::string& unit) {
  int64_t count = 1;
  for (const char* name : {"SECOND", "MILLISECOND", "MICROSECOND", "NANOSECOND"}) {
    if (unit == name) return count;
    count *= 1000;
  }
  Fail(Code::kInvalidArgument, "`output_unit` is unknown: ", unit, ".");
}

class ParseTimeKernel {
 public:
  explicit ParseTimeKernel(const Attributes& attributes)
      : format_(attributes.Text("time_format")),
        per_second_(UnitsPerSecond(attributes.Text("output_unit"))) {}

  void Compute(Context& context) const {
    const auto strings = context.Input<String>(0);
    int64_t* times = context.Output<int64_t>(0, strings.shape);
    context.threads().For(strings.size(), BlockFor(200), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i)
        times[i] = format_.Parse(View(strings.data[i]), per_second_);
    });
  }

 private:
  const TimeFormat format_;
  const int64_t per_second_;
};

const OnLoad registration([] {
  RegisterOp<LikeInputs<0>>(
      {"Addons>ParseTime",
       {"time_string: string"},
       {"time_int64: int64"},
       {"time_format: string",
        "output_unit: {'SECOND', 'MILLISECOND', 'MICROSECOND', 'NANOSECOND'}"}});
  RegisterKernel<ParseTimeKernel>("Addons>ParseTime");
});

}  // namespace
}  // namespace tfa
