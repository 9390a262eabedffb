// A libFuzzer harness. An input is a format, a "|" and a time. From the repository's root:
//
//   clang++ -std=c++17 -O1 -g -I. -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
//       custom_ops/text/parse_time/parse_time_{fuzzer,cpu_fields,cpu_format}.cc -o /tmp/fuzzer
//   /tmp/fuzzer -max_total_time=40 -max_len=96
#include <algorithm>
#include <cstdlib>

#include "custom_ops/runtime/core/errors.h"
#include "custom_ops/text/parse_time/parse_time_cpu_format.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // Buffers of their own let the sanitizer see a read past the end of either part.
  const uint8_t *end = data + size, *bar = std::find(data, end, '|');
  const std::vector<char> pattern(data, bar), text(bar + (bar < end), end);
  const tfa::Error error = tfa::Catch([&] {
    const tfa::TimeFormat format({pattern.data(), pattern.size()});
    const int64_t seconds = format.Parse({text.data(), text.size()}, 1);
    const int64_t nanoseconds = format.Parse({text.data(), text.size()}, 1'000'000'000);
    if (nanoseconds / 1'000'000'000 - (nanoseconds % 1'000'000'000 < 0) != seconds) std::abort();
  });
  if (error.code != tfa::Code::kOk && error.code != tfa::Code::kInvalidArgument) std::abort();
  for (const char c : error.message) {
    if (c < ' ' || c > '~') std::abort();
  }
  return 0;
}
