#include "experiment/variant.hpp"

#include <algorithm>

#include "compiler/kernel_commands.hpp"
#include "source/patch.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

void remove_words(Words& flags, const Words& words) {
  while (!words.empty()) {
    const auto found = std::search(flags.begin(), flags.end(), words.begin(), words.end());
    if (found == flags.end()) return;
    flags.erase(found, found + std::ssize(words));
  }
}

}  // namespace

Invocation with_flags(Invocation command, const std::vector<FlagChange>& changes) {
  const Toolchain& toolchain = toolchain_of(command);
  for (const auto& [flag, adds] : changes) {
    if (!adds) {
      remove_words(command.flags, shell_words(flag));
      continue;
    }
    if (flag.starts_with(terms_of(toolchain.compiler).register_cap))
      command.flags = toolchain.without_register_cap(command.flags);
    append(command.flags, shell_words(flag));
  }
  return command;
}

FileTexts changed_files(const Variant& variant) {
  FileTexts files;
  for (const auto& [file, text] : variant.files) files[real_path(file)] = text;
  std::map<Path, std::vector<Edit>> edits;
  for (const Edit& edit : variant.edits) edits[real_path(edit.file)].push_back(edit);
  for (auto& [file, own] : edits) {
    const auto [entry, is_new] = files.try_emplace(file);
    std::optional<std::string>& text = entry->second;
    if (is_new) text = read_file(file);
    if (!text) fail("{} is both edited and removed", file.string());
    text = edited(*text, std::move(own));
  }
  return files;
}

Status status_of(const ProbeResult& result, Ending refusal) {
  const auto& [exit, output, out_of_time] = result.run;
  if (out_of_time) return not_run(Obstacle::out_of_time);
  if (exit.ok() && is_file(result.folder / kernel_probe_output)) return {.output = output};
  // A shell's codes from 126 on stand for a program that did not start, or that a signal ended.
  // ptxas and nvlink refuse with 255.
  const bool refused = exit.signal == 0 && ((exit.code > 0 && exit.code < 126) || exit.code == 255);
  if (refused) return {.ending = refusal, .output = output};
  return {Ending::not_run, Obstacle::tool_failed, output};
}

}  // namespace cuda_budget
