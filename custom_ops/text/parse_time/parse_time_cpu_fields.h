// What a time string says, and the moment that it means.
// tensorflow_addons/text/_time/time_fields.py follows the same rules.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace tfa {

enum TimeField {
  kYear,
  kCentury,
  kShortYear,
  kIsoYear,
  kShortIsoYear,
  kMonth,
  kDay,
  kDayOfYear,
  kSundayWeek,
  kMondayWeek,
  kIsoWeek,
  kWeekday,  // From Sunday, which is 0 or 7.
  kHour,
  kHour12,
  kAfternoon,
  kMinute,
  kSecond,
  kNanosecond,
  kUtcOffset,  // In seconds.
  kUnixSeconds,
  kUnixNegative,  // Apart from the seconds, for the sake of "-0.5".
  kTimeFieldCount
};

using TimeFields = std::array<std::optional<int64_t>, kTimeFieldCount>;

// Rounds down to units of which a second has `per_second`, a divisor of 10^9. There is no value if
// the date does not exist or the result does not fit. Years must have at most 11 digits.
std::optional<int64_t> UnixTime(const TimeFields& fields, int64_t per_second);

}  // namespace tfa
