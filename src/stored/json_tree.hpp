// From the text of a stored file to a JSON tree, and from the tree to checked values. Errors say
// what is wrong with the file, and where.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "model/resource.hpp"
#include "support/text.hpp"

namespace cuda_budget {

using Json = nlohmann::json;

Json parse_json(std::string_view text);

/// Parses the text and hands the tree to `read`. An Error then starts with `name`. If one of the
/// functions below threw it, the way to the wrong value follows, as in `kernels: entry 2: stack`.
void read_json(std::string_view text, std::string_view name,
               const std::function<void(const Json&)>& read);

/// Throws an Error about this value.
[[noreturn]] void refuse(const Json& value, const std::string& problem);
[[noreturn]] void refuse_as_not(const Json& value, std::string_view wanted);

/// Each of these refuses a value of another type.
const Json* find_member(const Json& object, std::string_view name);
const Json& member_of(const Json& object, std::string_view name);
const Json::array_t& list_in(const Json& value);
const std::string& text_in(const Json& value);
double number_in(const Json& value);
Size whole_number_in(const Json& value);
Figure figure_in(const Json& value);
Arch arch_in(const Json& value);

/// Returns the distinct strings that members called one of `keys` hold, at any depth, in sorted
/// order. It searches the text, since parsing every report for the summary would double the time of
/// a check.
Words strings_under(std::string_view text, const std::vector<std::string_view>& keys);

}  // namespace cuda_budget
