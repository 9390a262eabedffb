#include <ctime>

#include "custom_ops/runtime/testing/testing.h"
#include "custom_ops/text/parse_time/parse_time_cpu_format.h"

namespace tfa::testing {
namespace {

TFA_TEST(ReadsBackWhatTheCLibraryWrites) {
  for (const char* pattern :
       {"%F %T", "%c", "%Y%m%d%H%M%S", "%A, %B %e, %C%y %r", "%Y %j %X", "%G-W%V-%u %R:%S",
        "%G%V%u %T", "%Y %U %w %k %M %S", "%Y %W %a %l %M %S %P", "%s"}) {
    const TimeFormat format(pattern);
    for (int i = 0; i < 3000; ++i) {
      const time_t time = Uniform(-3e10, 2e11);
      tm fields;
      char text[100];
      gmtime_r(&time, &fields);
      strftime(text, sizeof(text), pattern, &fields);
      // strftime's %s depends on the machine's zone.
      const std::string written = std::string_view(pattern) == "%s" ? Text(time) : text;
      TFA_EXPECT(format.Parse(written, 1) == time, written, " as ", pattern);
    }
  }
}

TFA_TEST(ReachesBothEndsOfInt64AndNoFurther) {
  const TimeFormat format("%F %H:%M:%E*S");
  const auto parse = [&](const char* text) { return format.Parse(text, 1'000'000'000); };
  TFA_EXPECT(parse("2262-04-11 23:47:16.854775807") == INT64_MAX);
  TFA_EXPECT(parse("1677-09-21 00:12:43.145224192") == INT64_MIN);
  TFA_EXPECT(Rejects([&] { parse("2262-04-11 23:47:16.854775808"); }, "854775808"));
  TFA_EXPECT(Rejects([&] { parse("1677-09-21 00:12:43.145224191"); }, "145224191"));
  TFA_EXPECT(Rejects([&] { parse("99999999999-12-31 23:59:60"); }, "out of range"));
}

TFA_TEST(EveryPrefixIsReadWithinItsBounds) {
  const std::string_view pattern = "%a %b %E4Y%ET%H:%M:%E3S%:z%%";
  const std::string_view text = "Thursday JAN 1970t01:30:00.25+01:30%";
  const TimeFormat format(pattern);
  TFA_EXPECT(format.Parse(text, 1000) == 250);
  for (size_t size = 0; size < text.size(); ++size) {
    const std::vector<char> prefix(text.begin(), text.begin() + size);
    TFA_EXPECT(Rejects([&] { format.Parse({prefix.data(), size}, 1); }, "`time_string`"));
  }
}

TFA_TEST(RejectsUnknownDirectives) {
  for (const char* pattern : {"%", "%E", "%O", "%Q", "%f", "%4", "%.", "%E5Y", "%::::z", "%E*"})
    TFA_EXPECT(Rejects([&] { TimeFormat{pattern}; }, "`time_format`"), pattern);
}

TFA_TEST(TakesAZoneOtherThanUtcOnlyBesideAnOffset) {
  TFA_EXPECT(TimeFormat("%H %Z").Parse("1 gmt", 1) == 3600);
  TFA_EXPECT(TimeFormat("%Z %z").Parse("PST -08", 1) == 8 * 3600);
  for (const char* zone : {"PST", "UTC+1", "U"})
    TFA_EXPECT(Rejects([&] { TimeFormat("%Z").Parse(zone, 1); }, "offset"), zone);
}

TFA_TEST(QuotesAnyBytesInAscii) {
  TFA_EXPECT(Rejects([] { TimeFormat("%Y").Parse({"1\0\xff", 3}, 1); }, "\"1\\x00\\xff\""));
}

}  // namespace
}  // namespace tfa::testing
