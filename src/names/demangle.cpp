#include "names/demangle.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "support/limits.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

// This is `abi::__cxa_demangle`, but it hands over its output in pieces, so it can be stopped.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): GCC chose the name
extern "C" int __gcclibcxx_demangle_callback(const char* mangled,
                                             void (*receive)(const char*, std::size_t, void*),
                                             void* context);

namespace cuda_budget {
namespace {

/// Takes `<length><name>` off the front of `text`.
std::optional<std::string_view> take_counted_name(std::string_view& text) {
  const auto digits = leading_digits(text);
  const auto length = parse_number(text.substr(0, digits));
  if (!length || *length > text.size() - digits) return std::nullopt;
  const auto name = text.substr(digits, *length);
  text.remove_prefix(digits + *length);
  return name;
}

/// GCC's demangler refuses names over 1,024 characters, which template libraries reach. The leading
/// scopes are still plain to read, and a checksum stands in for the rest.
std::string outline_of(std::string_view mangled) {
  std::string_view rest = mangled.substr(mangled.starts_with("_ZN") ? 3 : 2);
  Words scopes;
  while (const auto scope = take_counted_name(rest)) {
    if (scope->starts_with("_INTERNAL_")) continue;
    scopes.emplace_back(scope->starts_with("_GLOBAL__N") ? anonymous_namespace : *scope);
    if (!mangled.starts_with("_ZN")) break;
  }
  if (scopes.empty()) return std::string(mangled);
  std::string stable(rest);
  for (const std::string_view start : {"_INTERNAL_", "_GLOBAL__N__"}) {
    for (auto at = stable.find(start); at != std::string::npos; at = stable.find(start, at + 1)) {
      stable.erase(at + start.size(), 8);
    }
  }
  return formatted("{}<...#{}>", join(scopes, "::"), checksum(stable));
}

/// Substitutions let a short name stand for gigabytes of text, so the output is cut off.
std::optional<std::string> expand(std::string_view mangled) {
  const auto append = [](const char* piece, std::size_t size, void* output) {
    if (static_cast<std::string*>(output)->append(piece, size).size() > limits::demangled_bytes) {
      throw std::length_error("name");  // The demangler holds nothing but stack.
    }
  };
  try {
    std::string text;
    if (__gcclibcxx_demangle_callback(std::string(mangled).c_str(), append, &text) == 0)
      return text;
  } catch (const std::length_error&) {
    trace("a name is given in outline, since it demangles to over {} bytes",
          limits::demangled_bytes);
  }
  return std::nullopt;
}

}  // namespace

std::size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

std::string_view without_clone_suffix(std::string_view mangled) {
  const auto dollar = mangled.rfind('$');
  return dollar != std::string_view::npos && parse_number(mangled.substr(dollar + 1))
             ? mangled.substr(0, dollar)
             : mangled;
}

std::string demangle(std::string_view mangled) {
  if (!mangled.starts_with("_Z")) return std::string(mangled);
  // The limit is repeated here, so that names do not depend on the version of GCC.
  if (mangled.size() > limits::mangled_bytes) return outline_of(mangled);
  auto text = expand(mangled);
  if (const auto original = without_clone_suffix(mangled); !text && original != mangled) {
    text = expand(original);
  }
  if (!text) return outline_of(mangled);
  return without_file_namespaces(std::move(*text));
}

std::string without_file_namespaces(std::string name) {
  for (auto at = name.find("_INTERNAL_"); at != std::string::npos;
       at = name.find("_INTERNAL_", at)) {
    std::size_t end = at;
    while (end < name.size() && is_name_char(name[end])) ++end;
    if ((at == 0 || !is_name_char(name[at - 1])) && name.compare(end, 2, "::") == 0) {
      name.erase(at, end + 2 - at);
    } else {
      at = end;
    }
  }
  return name;
}

}  // namespace cuda_budget
