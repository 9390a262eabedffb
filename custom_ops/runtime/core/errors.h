// Kernels report failure by throwing Error; the host turns it into a status of its own.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "custom_ops/runtime/core/platform.h"

namespace tfa {

// The numbers are TensorFlow's.
enum class Code {
  kOk = 0,
  kInvalidArgument = 3,
  kResourceExhausted = 8,
  kUnimplemented = 12,
  kInternal = 13
};

struct Error {
  Code code = Code::kOk;
  std::string message;
};

template <typename T>
void Append(std::string& text, const T& part) {
  if constexpr (std::is_floating_point_v<T>) {
    char digits[32];
    std::snprintf(digits, sizeof(digits), "%.9g", static_cast<double>(part));
    text += digits;
  } else if constexpr (std::is_integral_v<T>) {
    text += std::to_string(part);
  } else {
    const std::string_view view(part);
    text.append(view.data(), view.size());
  }
}

template <typename T>
void Append(std::string& text, const std::vector<T>& parts) {
  text += "[";
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += ", ";
    Append(text, parts[i]);
  }
  text += "]";
}

// Joins strings, numbers and shapes.
template <typename... Parts>
std::string Text(const Parts&... parts) {
  std::string text;
  (Append(text, parts), ...);
  return text;
}

template <typename... Parts>
[[noreturn]] __attribute__((cold, noinline)) void Fail(Code code, const Parts&... parts) {
  throw Error{code, Text(parts...)};
}

// The message should name the argument, in backticks, and its value.
template <typename... Parts>
void Require(bool condition, const Parts&... parts) {
  if (!condition) Fail(Code::kInvalidArgument, parts...);
}

// Runs `body` and returns what it threw, so that no exception crosses into the host.
template <typename Body>
Error Catch(Body&& body) {
  try {
    body();
    return {};
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Code::kResourceExhausted, "Out of memory for the kernel's scratch space."};
  } catch (const std::exception& error) {
    return {Code::kInternal, error.what()};
  }
}

}  // namespace tfa
