#include "stored/foreign_files.hpp"

#include "os/files.hpp"
#include "stored/json_tree.hpp"

namespace cuda_budget {

std::vector<Command> parse_compile_database(std::string_view text, const Path& file) {
  std::vector<Command> commands;
  read_json(text, file.string(), [&](const Json& entries) {
    for (const Json& entry : list_in(entries)) {
      Command command{resolve(text_in(member_of(entry, "directory")), file.parent_path()), {}};
      if (const Json* arguments = find_member(entry, "arguments")) {
        for (const Json& word : list_in(*arguments)) command.words.push_back(text_in(word));
      } else {
        command.words = shell_words(text_in(member_of(entry, "command")));
      }
      if (!command.words.empty()) commands.push_back(std::move(command));
    }
  });
  return commands;
}

std::optional<TritonMetadata> parse_triton_metadata(std::string_view text, const Path& file) {
  if (!contains(text, "\"num_warps\"")) return std::nullopt;
  TritonMetadata metadata;
  read_json(text, file.string(), [&](const Json& all) {
    const auto optional_number = [&](std::string_view name) {
      const Json* value = find_member(all, name);
      return value != nullptr && !value->is_null() ? std::optional(whole_number_in(*value))
                                                   : std::nullopt;
    };
    metadata = {whole_number_in(member_of(all, "num_warps")),
                whole_number_in(member_of(all, "shared")), optional_number("num_stages"),
                optional_number("num_ctas").value_or(1)};
  });
  return metadata;
}

}  // namespace cuda_budget
