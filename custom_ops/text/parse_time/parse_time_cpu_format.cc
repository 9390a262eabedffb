#include "custom_ops/text/parse_time/parse_time_cpu_format.h"

#include <algorithm>

#include "custom_ops/runtime/core/errors.h"

namespace tfa {
namespace {

using std::string_view;

// Letters for the directives that have none of their own.
constexpr char kFourCharacterYear = '4', kFourCharacterIsoYear = '5', kSecondAndFraction = '.',
               kFraction = 'f', kLetterT = 'T';

struct Number {
  char letter;
  TimeField field;
  size_t digits;
  int64_t low, high;
};

constexpr Number kNumbers[] = {
    {'C', kCentury, 2, 0, 99},    {'y', kShortYear, 2, 0, 99},  {'g', kShortIsoYear, 2, 0, 99},
    {'m', kMonth, 2, 1, 12},      {'d', kDay, 2, 1, 31},        {'j', kDayOfYear, 3, 1, 366},
    {'U', kSundayWeek, 2, 0, 53}, {'W', kMondayWeek, 2, 0, 53}, {'V', kIsoWeek, 2, 1, 53},
    {'u', kWeekday, 1, 1, 7},     {'w', kWeekday, 1, 0, 6},     {'H', kHour, 2, 0, 23},
    {'I', kHour12, 2, 1, 12},     {'M', kMinute, 2, 0, 59},     {'S', kSecond, 2, 0, 60},
};

constexpr std::pair<char, string_view> kSynonyms[] = {
    {'c', "%a %b %d %T %Y"},
    {'D', "%m/%d/%y"},
    {'F', "%Y-%m-%d"},
    {'r', "%I:%M:%S %p"},
    {'R', "%H:%M"},
    {'T', "%H:%M:%S"},
    {'x', "%D"},
    {'X', "%T"},
    {'A', "%a"},
    {'B', "%b"},
    {'h', "%b"},
    {'e', "%d"},
    {'k', "%H"},
    {'l', "%I"},
    {'P', "%p"},
    {'n', " "},
    {'t', " "},
};

constexpr string_view kMonths[] = {"january",   "february", "march",    "april",
                                   "may",       "june",     "july",     "august",
                                   "september", "october",  "november", "december"};
constexpr string_view kWeekdays[] = {"sunday",   "monday", "tuesday", "wednesday",
                                     "thursday", "friday", "saturday"};
constexpr string_view kHalvesOfDay[] = {"am", "pm"};

bool IsDigit(char c) { return '0' <= c && c <= '9'; }
bool IsSpace(char c) { return c == ' ' || ('\t' <= c && c <= '\r'); }
bool IsVisible(char c) { return '!' <= c && c <= '~'; }

const Number* FindNumber(char letter) {
  for (const Number& number : kNumbers) {
    if (number.letter == letter) return &number;
  }
  return nullptr;
}

// In ASCII, since TensorFlow cannot hand Python a message that is not UTF-8.
std::string Quote(string_view text) {
  constexpr size_t kShown = 200;
  std::string quoted = "\"";
  for (const unsigned char c : text.substr(0, kShown)) {
    if (c == ' ' || IsVisible(c)) {
      quoted += c;
    } else {
      quoted += {'\\', 'x', "0123456789abcdef"[c >> 4], "0123456789abcdef"[c & 15]};
    }
  }
  return quoted + (text.size() > kShown ? "\"..." : "\"");
}

int64_t ValueOf(string_view digits) {
  int64_t value = 0;
  for (const char digit : digits) value = 10 * value + (digit - '0');
  return value;
}

// Consumes a string from the front, and never goes back.
struct Scanner {
  string_view rest;

  bool Take(char c) {
    return !TakeWhile([c](char next) { return next == c; }, 1).empty();
  }

  template <typename Predicate>
  string_view TakeWhile(Predicate accepts, size_t most = string_view::npos) {
    size_t count = 0;
    while (count < std::min(most, rest.size()) && accepts(rest[count])) ++count;
    const string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }

  // Takes `separator`, if it is there, only together with `count` digits after it.
  string_view TakeDigitsAfter(char separator, size_t count) {
    Scanner ahead = *this;
    ahead.Take(separator);
    const string_view digits = ahead.TakeWhile(IsDigit, count);
    if (digits.size() < count) return {};
    *this = ahead;
    return digits;
  }

  bool TakeInAnyCase(string_view letters) {
    if (rest.size() < letters.size()) return false;
    for (size_t i = 0; i < letters.size(); ++i) {
      if ((rest[i] | 0x20) != letters[i]) return false;
    }
    rest.remove_prefix(letters.size());
    return true;
  }
};

// Fills in the fields of one string. Each method says whether the string had what it looks for.
struct Reader : Scanner {
  TimeFields fields = {};
  bool names_other_zone = false;

  bool Directive(char letter) {
    switch (letter) {
      case ' ':
        TakeWhile(IsSpace);
        return true;
      case 'Y':
        return Signed(kYear, 11);
      case 'G':
        return Signed(kIsoYear, 11);
      case kFourCharacterYear:
        return FourCharacters(kYear);
      case kFourCharacterIsoYear:
        return FourCharacters(kIsoYear);
      case 's':
        TakeWhile(IsSpace);
        fields[kUnixNegative] = rest.substr(0, 1) == "-";
        return Signed(kUnixSeconds, 18);
      case 'a':
        return Name(kWeekday, kWeekdays, 0);
      case 'b':
        return Name(kMonth, kMonths, 1);
      case 'p':
        return Name(kAfternoon, kHalvesOfDay, 0);
      case kSecondAndFraction:
        if (!Directive('S')) return false;
        fields[kNanosecond] = 0;
        return !Take('.') || Fraction();
      case kFraction:
        Fraction();
        return true;
      case 'z':
        return Offset();
      case 'Z':
        return Zone();
      case kLetterT:
        return TakeInAnyCase("t");
      default:
        return Bounded(*FindNumber(letter));
    }
  }

  bool Bounded(const Number& number) {
    TakeWhile(IsSpace);
    // On the 12-hour clock, "930" can only be 9:30.
    const bool one_digit = number.field == kHour12 && !rest.empty() && rest[0] > '1';
    const string_view digits = TakeWhile(IsDigit, one_digit ? 1 : number.digits);
    const int64_t value = ValueOf(digits);
    fields[number.field] = value;
    return !digits.empty() && number.low <= value && value <= number.high;
  }

  bool Signed(TimeField field, size_t most_digits) {
    TakeWhile(IsSpace);
    const int sign = Take('-') ? -1 : 1;
    const string_view digits = TakeWhile(IsDigit);
    if (digits.empty() || digits.size() > most_digits) return false;
    fields[field] = sign * ValueOf(digits);
    return true;
  }

  bool FourCharacters(TimeField field) {
    TakeWhile(IsSpace);
    const bool negative = Take('-');
    const string_view digits = TakeWhile(IsDigit, 4 - negative);
    fields[field] = negative ? -ValueOf(digits) : ValueOf(digits);
    return digits.size() + negative == 4;
  }

  template <size_t kCount>
  bool Name(TimeField field, const string_view (&names)[kCount], int first) {
    for (size_t i = 0; i < kCount; ++i) {
      if (TakeInAnyCase(names[i]) || TakeInAnyCase(names[i].substr(0, 3))) {
        fields[field] = first + i;
        return true;
      }
    }
    return false;
  }

  bool Fraction() {
    const string_view digits = TakeWhile(IsDigit).substr(0, 9);
    int64_t nanoseconds = ValueOf(digits);
    for (size_t i = digits.size(); i < 9; ++i) nanoseconds *= 10;
    fields[kNanosecond] = nanoseconds;
    return !digits.empty();
  }

  // Only the names of UTC tell an offset: "CST" and "IST" each stand for several.
  bool Zone() {
    const string_view name = TakeWhile(IsVisible);
    const auto is_name = [&](string_view known) {
      return name.size() == known.size() && Scanner{name}.TakeInAnyCase(known);
    };
    names_other_zone |= !(is_name("utc") || is_name("gmt") || is_name("ut") || is_name("z"));
    return !name.empty();
  }

  bool Offset() {
    fields[kUtcOffset] = 0;
    if (TakeInAnyCase("z")) return true;
    const int sign = Take('+') ? 1 : Take('-') ? -1 : 0;
    const string_view hours = TakeWhile(IsDigit, 2);
    const int64_t minutes = ValueOf(TakeDigitsAfter(':', 2));
    const int64_t seconds = ValueOf(TakeDigitsAfter(':', 2));
    fields[kUtcOffset] = sign * (ValueOf(hours) * 3600 + minutes * 60 + seconds);
    return sign != 0 && hours.size() == 2 && ValueOf(hours) < 24 && minutes < 60 && seconds < 60;
  }
};

// Takes one of the directives that are longer than a modifier and a letter. Returns its own letter,
// or zero.
char TakeExtension(Scanner& format) {
  Scanner ahead = format;
  char letter = 0;
  if (!ahead.TakeWhile([](char c) { return c == ':'; }, 3).empty()) {
    if (ahead.Take('z')) letter = 'z';
  } else if (ahead.Take('E')) {
    const string_view precision = ahead.Take('*') ? "*" : ahead.TakeWhile(IsDigit);
    if (precision.empty()) {
      if (ahead.Take('T')) letter = kLetterT;
    } else if (ahead.Take('S')) {
      letter = kSecondAndFraction;
    } else if (ahead.Take('f')) {
      letter = kFraction;
    } else if (precision == "4" && ahead.Take('Y')) {
      letter = kFourCharacterYear;
    } else if (precision == "*" && ahead.Take('z')) {
      letter = 'z';
    }
  }
  if (letter != 0) format = ahead;
  return letter;
}

}  // namespace

TimeFormat::TimeFormat(string_view format) : quoted_(Quote(format)) {
  Compile(Text(" ", format, " "));
  // A year that took all the digits there are would leave none for a number right after it.
  for (size_t i = 1; i < steps_.size(); ++i) {
    Step& year = steps_[i - 1];
    if (!(year.is_directive && steps_[i].is_directive && FindNumber(steps_[i].letter))) continue;
    if (year.letter == 'Y') year.letter = kFourCharacterYear;
    if (year.letter == 'G') year.letter = kFourCharacterIsoYear;
  }
}

void TimeFormat::Compile(string_view text) {
  Scanner format{text};
  const auto take_byte = [&] { return format.TakeWhile([](char) { return true; }, 1); };
  while (!format.rest.empty()) {
    const char first = take_byte()[0];
    if (IsSpace(first)) {
      steps_.push_back({true, ' '});
    } else if (first != '%' || format.Take('%')) {
      steps_.push_back({false, first});
    } else if (const char extension = TakeExtension(format)) {
      steps_.push_back({true, extension});
    } else {
      if (!format.Take('E')) format.Take('O');
      const char letter = format.rest.empty() ? ' ' : take_byte()[0];
      const auto synonym = std::find_if(std::begin(kSynonyms), std::end(kSynonyms),
                                        [&](const auto& entry) { return entry.first == letter; });
      if (synonym != std::end(kSynonyms)) {
        Compile(synonym->second);
        continue;
      }
      Require(FindNumber(letter) || string_view("YGsabpzZ").find(letter) != string_view::npos,
              "`time_format` has an unknown directive: ", quoted_, ".");
      steps_.push_back({true, letter});
    }
  }
}

int64_t TimeFormat::Parse(string_view text, int64_t per_second) const {
  Reader reader{{text}};
  const bool matches = std::all_of(steps_.begin(), steps_.end(), [&](Step step) {
    return step.is_directive ? reader.Directive(step.letter) : reader.Take(step.letter);
  });
  if (!matches || !reader.rest.empty()) {
    Fail(Code::kInvalidArgument, "`time_string` holds ", Quote(text),
         ", which does not match the format ", quoted_, " or has a field out of range.");
  }
  if (reader.names_other_zone && !reader.fields[kUtcOffset] && !reader.fields[kUnixSeconds]) {
    Fail(Code::kInvalidArgument, "`time_string` holds ", Quote(text),
         ", whose zone is not UTC. %Z cannot tell its offset: give one, and read it with %z.");
  }
  if (const auto time = UnixTime(reader.fields, per_second)) return *time;
  Fail(Code::kInvalidArgument, "`time_string` holds ", Quote(text),
       ", which is not in the calendar or is out of range for int64 in this `output_unit`.");
}

}  // namespace tfa
