#include "custom_ops/text/parse_time/parse_time_cpu_fields.h"

namespace tfa {
namespace {

constexpr int64_t kBillion = 1'000'000'000;
constexpr int kThursday = 4;  // 1 January 1970, and so the weekday if none is given.

int64_t FloorDiv(int64_t a, int64_t b) { return a / b - (a % b < 0); }
int64_t FloorMod(int64_t a, int64_t b) { return a - FloorDiv(a, b) * b; }

// Days from 1970 to the start of a month, which may be the 13th.
int64_t MonthStart(int64_t year, int64_t month) {
  // In years that begin in March, the leap day comes last.
  const int64_t years = year - (month < 3), months = (month + 9) % 12;
  const int64_t leap_days = FloorDiv(years, 4) - FloorDiv(years, 100) + FloorDiv(years, 400);
  return 365 * years + leap_days + (153 * months + 2) / 5 - 719468;
}

int64_t FirstWeekday(int64_t year, int weekday) {
  const int64_t new_year = MonthStart(year, 1);
  return new_year + FloorMod(weekday - kThursday - new_year, 7);
}

std::optional<int64_t> Year(const TimeFields& fields, TimeField full, TimeField two_digits) {
  if (fields[full]) return fields[full];
  if (!fields[two_digits]) return std::nullopt;
  return 100 * fields[kCentury].value_or(*fields[two_digits] < 69 ? 20 : 19) + *fields[two_digits];
}

std::optional<int64_t> Days(const TimeFields& fields) {
  const auto civil_year = Year(fields, kYear, kShortYear);
  const auto iso_year = Year(fields, kIsoYear, kShortIsoYear);
  const int64_t year =
      civil_year.value_or(iso_year.value_or(fields[kCentury] ? 100 * *fields[kCentury] : 1970));
  const auto before = [](int64_t day, int64_t end) {
    return day < end ? std::optional(day) : std::nullopt;
  };
  const int64_t weekday = fields[kWeekday].value_or(kThursday);
  if (!fields[kDay]) {
    if (fields[kDayOfYear])
      return before(MonthStart(year, 1) + *fields[kDayOfYear] - 1, MonthStart(year, 13));
    if (fields[kIsoWeek]) {
      // A week belongs to the year that holds its Thursday.
      const int64_t owner = iso_year.value_or(year);
      const int64_t thursday = FirstWeekday(owner, kThursday) + 7 * (*fields[kIsoWeek] - 1);
      if (thursday >= MonthStart(owner, 13)) return std::nullopt;
      return thursday - 3 + (weekday + 6) % 7;
    }
    for (const int first : {0, 1}) {
      if (const auto week = fields[first == 0 ? kSundayWeek : kMondayWeek])
        return FirstWeekday(year, first) + 7 * (*week - 1) + (weekday + 7 - first) % 7;
    }
  }
  const int64_t month = fields[kMonth].value_or(1);
  return before(MonthStart(year, month) + fields[kDay].value_or(1) - 1,
                MonthStart(year, month + 1));
}

}  // namespace

std::optional<int64_t> UnixTime(const TimeFields& fields, int64_t per_second) {
  const auto field = [&](TimeField name) { return fields[name].value_or(0); };
  int64_t seconds, nanoseconds = field(kNanosecond);
  if (fields[kUnixSeconds]) {
    seconds = field(kUnixSeconds);
    if (field(kUnixNegative) && nanoseconds > 0) --seconds, nanoseconds = kBillion - nanoseconds;
  } else {
    const auto days = Days(fields);
    if (!days) return std::nullopt;
    const int64_t hour12 = fields[kHour12] ? field(kHour12) % 12 + 12 * field(kAfternoon) : 0;
    seconds = *days * 86400 + fields[kHour].value_or(hour12) * 3600 + field(kMinute) * 60 +
              field(kSecond) - field(kUtcOffset);
    if (field(kSecond) == 60) nanoseconds = 0;
  }
  const __int128 time = __int128{seconds} * per_second + nanoseconds / (kBillion / per_second);
  if (time < INT64_MIN || time > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(time);
}

}  // namespace tfa
