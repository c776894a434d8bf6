// From the text of a stored file to a JSON tree, with errors that say what is wrong with the file.
#pragma once

#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace cuda_budget {

using Json = nlohmann::json;

/// Parses the whole text.
Json parse_json(std::string_view text);

/// Parses the text until its top object has all the `wanted` members, and leaves the rest unread.
/// If some are missing, it reads to the end.
Json parse_json_until(std::string_view text, const std::vector<std::string_view>& wanted);

/// Whether every bracket in the text is closed. This finds a file that was cut short far more
/// quickly than parsing does.
bool brackets_close(std::string_view text);

/// Returns the distinct strings that members called one of `keys` hold, at any depth, in sorted
/// order. It takes the text to be sound, and is far quicker than parsing.
Words strings_under(std::string_view text, const std::vector<std::string_view>& keys);

}  // namespace cuda_budget
