// From the text of a stored file to a JSON tree, with errors that say what is wrong with the file.
#pragma once

#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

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

}  // namespace cuda_budget
