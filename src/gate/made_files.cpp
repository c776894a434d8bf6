#include "gate/made_files.hpp"

#include <algorithm>

#include "gate/store.hpp"
#include "project/records.hpp"
#include "stored/json.hpp"

namespace cuda_budget {

bool only_tests_the_compiler(const Path& file) {
  constexpr auto signs = std::to_array<std::string_view>(
      {"/meson-private/", "/CompilerIdCUDA/", "/CMakeTmp/", "/CMakeScratch/",
       "/CMakeDetermineCompilerABI", "/conftest.", "/flag_check"});
  const std::string text = "/" + file.string();
  return std::ranges::any_of(signs, [&](auto sign) { return contains(text, sign); });
}

std::optional<Journal> Journal::of_this_build() {
  const std::string folder = environment(journal_variable);
  return folder.empty() ? std::nullopt : std::optional(Journal(folder));
}

Path Journal::entry_of(const Path& output) const {
  return folder_ / "made" / output.lexically_relative("/");
}

void Journal::add(const Path& output, Record record) const {
  if (only_tests_the_compiler(output)) return;
  const Path copy = entry_of(output);
  write_atomically(copy, MappedFile(output).bytes());
  record.seal = seal_of(copy);
  write_object_record(copy, record);
}

void Journal::add_failure(const Path& output, const Report& report) const {
  if (!only_tests_the_compiler(output))
    write_atomically(folder_ / "failed" / checksum(output.string()), to_json(report));
}

std::map<Path, Path> Journal::entries() const {
  std::map<Path, Path> all;
  walk_folder(folder_ / "made", [&](const Path& file, bool is_a_folder) {
    if (!is_a_folder && !file.string().ends_with(".budget.json") && file.extension() != ".tmp")
      all[file] = Path("/") / file.lexically_relative(folder_ / "made");
    return true;
  });
  return all;
}

std::map<Path, Path> Journal::files() const {
  std::map<Path, Path> files;
  for (const auto& [entry, output] : entries()) {
    const bool has_copy = is_file(record_path(entry));
    // A later step may have stripped the output, or have deleted its record.
    const bool is_as_made =
        is_file(output) && (!has_copy || read_record(output, MappedFile(output).bytes()));
    if (is_as_made || has_copy) files[is_as_made ? output : entry] = output;
  }
  return files;
}

std::vector<Report> Journal::failures() const {
  std::vector<Report> reports;
  for (const Path& file : list_folder(folder_ / "failed"))
    reports.push_back(parse_report(read_file(file), file.string()));
  return reports;
}

void Journal::tidy() const {
  const std::map<Path, Path> known = entries();
  std::filesystem::remove_all(folder_);
  for (const auto& [entry, output] : known) {
    if (is_file(output)) write_atomically(entry, "");
  }
}

}  // namespace cuda_budget
