#include "stored/spelling.hpp"
#include "stored/enum_names.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view build_prefix = "<build>/";
constexpr std::string_view fatbin_prefix = "fatbin ";

/// Reads a number above 0, and only if it is written as we would write it.
std::optional<Size> plain_number(std::string_view text) {
  return text.starts_with('0') ? std::nullopt : parse_number(text);
}

/// Takes `<separator><number>` off the end of `text`, if the number is at least `least`.
std::optional<Size> take_number_after(char separator, Size least, std::string_view& text) {
  const auto at = text.rfind(separator);
  const auto number =
      at == std::string_view::npos ? std::nullopt : plain_number(text.substr(at + 1));
  if (!number || *number < least) return std::nullopt;
  text = text.substr(0, at);
  return number;
}

}  // namespace

std::string to_text(const Location& location) {
  std::string text = location.generated ? std::string(build_prefix) + location.file : location.file;
  if (location.line) text += ":" + std::to_string(*location.line);
  return text;
}

Location parse_location(std::string_view text) {
  const auto line = take_number_after(':', 1, text);
  const bool generated = text.starts_with(build_prefix);
  return {std::string(text.substr(generated ? build_prefix.size() : 0)), line, generated};
}

std::string to_text(const ObjectName& object) {
  return object.member ? formatted("{}({})", object.file, *object.member) : object.file;
}

ObjectName parse_object_name(std::string_view text) {
  const auto open = text.find('(');
  if (!text.ends_with(')') || open == 0 || open == std::string_view::npos)
    return {std::string(text)};
  return {std::string(text.substr(0, open)),
          std::string(text.substr(open + 1, text.size() - open - 2))};
}

std::string to_text(const ModulePart& part) {
  Words names = part.names;
  if (part.fatbin) names.push_back(formatted("{}{}", fatbin_prefix, *part.fatbin));
  return join(names, ":") + (part.nth > 1 ? formatted("#{}", part.nth) : "");
}

ModulePart parse_module_part(std::string_view text) {
  ModulePart part;
  part.nth = take_number_after('#', 2, text).value_or(1);
  if (text.empty()) return part;
  part = part.within(text);
  if (const std::string_view last = part.names.back(); last.starts_with(fatbin_prefix)) {
    part.fatbin = plain_number(last.substr(fatbin_prefix.size()));
    if (part.fatbin) part.names.pop_back();
  }
  return part;
}

std::string to_text(const ModuleKey& key) {
  const std::string part = to_text(key.part);
  return formatted("{}:{}{}{}", key.target, part, part.empty() ? "" : ":", key.arch.name());
}

std::optional<ModuleKey> parse_module_key(std::string_view text) {
  const auto last = text.rfind(':');
  const auto arch =
      last == std::string_view::npos ? std::nullopt : Arch::parse(text.substr(last + 1));
  if (!arch) return std::nullopt;
  const auto first = text.find(':');
  if (first + 1 >= last) return ModuleKey{std::string(text.substr(0, last)), {}, *arch};
  return ModuleKey{std::string(text.substr(0, first)),
                   parse_module_part(text.substr(first + 1, last - first - 1)), *arch};
}

std::string to_text(const CodeFor& code) {
  if (code.code == Code::machine) return code.arch.name();
  return replace_all(code.arch.name(), "sm_",
                     code.code == Code::ptx ? "compute_" : formatted("{}_", name_of(code.code)));
}

std::optional<CodeFor> parse_code_for(std::string_view text) {
  const auto arch = Arch::parse(text);
  for (const Code code : {Code::machine, Code::ptx, Code::lto, Code::tile}) {
    if (arch && to_text(CodeFor{code, *arch}) == text) return CodeFor{code, *arch};
  }
  return std::nullopt;
}

std::string to_text(const std::vector<CodeFor>& codes) {
  Words names;
  for (const CodeFor& code : codes) names.push_back(to_text(code));
  return join(names, ", ");
}

std::string to_text(const Version& version) {
  return formatted("{}.{}", version.major, version.minor);
}

std::string to_text(const Reference& reference) {
  switch (reference.kind) {
    case Reference::Kind::baseline:
      return "baseline";
    case Reference::Kind::last_pass:
      return "last passing build";
    case Reference::Kind::previous:
      return "previous build";
    case Reference::Kind::file:
      break;
  }
  return reference.file;
}

Reference parse_reference(std::string_view text) {
  for (const auto kind :
       {Reference::Kind::baseline, Reference::Kind::last_pass, Reference::Kind::previous}) {
    if (text == to_text(Reference{kind})) return {kind};
  }
  return {Reference::Kind::file, std::string(text)};
}

std::string to_text(const Figure& figure) {
  if (figure.value) return commas(*figure.value);
  return figure.unbounded ? "unbounded" : "not measured";
}

std::string amount_text(Resource resource, double amount) {
  return info(resource).scale == Scale::percent ? percent(amount)
                                                : commas(static_cast<Size>(amount));
}

std::string amount_with_unit(Resource resource, double amount) {
  const auto whole = static_cast<Size>(amount);
  switch (info(resource).scale) {
    case Scale::bytes:
      return counted(whole, "byte");
    case Scale::registers:
      return counted(whole, "register");
    case Scale::threads:
      return counted(whole, "thread");
    case Scale::gpus:
      return counted(whole, "kernel");
    case Scale::launches:
      return amount_text(resource, amount) +
             (amount == 1 ? " failing launch" : " failing launches");
    case Scale::warnings:
      return counted(whole, "performance warning");
    case Scale::percent:
      break;
  }
  return percent(amount);
}

}  // namespace cuda_budget
