// Reads times by a format of strftime directives, whatever the locale and the machine's zone.
// docs/text.md lists the directives; tensorflow_addons/text/_time/time_format.py reads the same
// ones.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "custom_ops/text/parse_time/parse_time_cpu_fields.h"

namespace tfa {

class TimeFormat {
 public:
  // Throws if the format has an unknown directive.
  explicit TimeFormat(std::string_view format);

  // See UnixTime. Throws an error that quotes `text` if it is not a time in this format.
  int64_t Parse(std::string_view text, int64_t per_second) const;

  // A directive by its letter, once synonyms are resolved, or else one byte to match.
  struct Step {
    bool is_directive;
    char letter;
  };

 private:
  void Compile(std::string_view format);

  std::string quoted_;
  std::vector<Step> steps_;
};

}  // namespace tfa
