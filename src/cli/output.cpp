#include "cli/output.hpp"

#include <algorithm>

#include "binary/device/fatbin.hpp"
#include "binary/host/archive.hpp"
#include "binary/host/elf_file.hpp"
#include "binary/host/host_file.hpp"
#include "gate/baseline_files.hpp"
#include "gate/work_tree.hpp"
#include "os/console.hpp"
#include "pipeline/pipeline.hpp"
#include "probe/causes.hpp"
#include "render/html.hpp"
#include "render/markdown.hpp"
#include "render/sarif.hpp"
#include "render/text.hpp"
#include "stored/json.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

bool goes_to_a_file(const Request& request) {
  return !request.output.empty() && request.output != "-";
}

bool is_same_file(const Path& a, const Path& b) {
  std::error_code ignored;
  return is_file(a) && std::filesystem::equivalent(a, b, ignored);
}

/// Says what would be lost with the file, unless it can be an earlier output.
std::optional<std::string_view> worth_of(const Path& file, const Request& request) {
  if (std::ranges::any_of(request.inputs.paths,
                          [&](const std::string& input) { return is_same_file(file, input); }))
    return "an input";
  const std::string name = real_path(file).filename();
  if (is_named_like_source(name) || name == "CMakeLists.txt" || name.ends_with(".toml"))
    return "a source file";
  if (name.ends_with(".budget.json")) return "a record";
  const MappedFile mapped(file);
  const std::string_view bytes = mapped.bytes();
  if (is_elf(bytes) || is_host_file(bytes) || is_archive(bytes) || is_fatbin(bytes))
    return "a binary";
  return is_or_was_a_baseline(bytes) ? std::optional("a baseline") : std::nullopt;
}

void emit(const Request& request, std::string_view text) {
  const bool to_file = goes_to_a_file(request);
  // Every command of a GitHub step adds to one summary.
  if (to_file && is_same_file(request.output, environment("GITHUB_STEP_SUMMARY"))) {
    write_in_place(request.output, read_file(request.output).append(text));
    return;
  }
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(request.output, ignored);
  // Renaming over /dev/stdout, a pipe or a link would replace it.
  if (to_file && (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status))) {
    rewrite_atomically(resolve(request.output), text);
    return;
  }
  if (to_file) {
    write_in_place(request.output, text);
  } else {
    print_result(text);
  }
}

TextStyle style_of(const Request& request, const Roots& roots) {
  TextStyle style = style_for(roots, request.output.empty() && wants_colour(Stream::output));
  style.width = request.view.width;
  if (request.output.empty()) style.terminal_columns = terminal_columns(Stream::output);
  return style;
}

/// A saved report does not say where its project is, but the build folder around it does.
Repository repository_for(const Request& request, const Roots& roots) {
  return repository_of(roots.source.empty() ? roots_around(request.inputs.paths.back()) : roots,
                       request.source_root);
}

std::string as_text(const Request& request, const Sections& sections, const Roots& roots) {
  return request.format == OutputFormat::markdown
             ? fitted_markdown(
                   sections_markdown(relocated(sections, repository_for(request, roots))))
             : sections_text(sections, style_of(request, roots));
}

/// Formats that do not depend on the command.
std::optional<std::string> as_document(const Request& request, const Report& report) {
  if (request.format == OutputFormat::json) return to_json(report);
  if (request.format == OutputFormat::sarif)
    return to_sarif(report, repository_for(request, report.roots));
  if (request.format != OutputFormat::html) return std::nullopt;
  const std::string json = to_json(report);
  return to_html({{json}, {}, {}});
}

void write_one_format(const Request& request, const Report& report, Sections sections,
                      const std::string& if_silent) {
  // In text, the line of a pass says all that there is to say of a single target.
  if (request.format == OutputFormat::markdown || report.targets.size() > 1) {
    const Sections targets = target_sections(report);
    sections.insert(sections.begin(), targets.begin(), targets.end());
  }
  if (request.format == OutputFormat::json && !goes_to_a_file(request)) {
    write_json(report, print_result);
  } else if (const auto document = as_document(request, report)) {
    emit(request, *document);
  } else if (request.format == OutputFormat::markdown) {
    const Repository repository = repository_for(request, report.roots);
    emit(request,
         fitted_markdown(
             findings_markdown(report, request.view.top, repository, request.inputs.paths) +
             sections_markdown(relocated(sections, repository)) +
             (report.modules.empty() && report.findings.empty() ? "No device code seen.\n" : "")));
  } else {
    const TextStyle style = style_of(request, report.roots);
    const std::string findings = findings_text(
        with_paths_in_advice(report.findings, request.inputs.paths), style,
        request.inputs.search.is_asked_for() ? View::all_rows
                                             : std::max(causes_in_full, request.view.top / 3));
    const std::string text = findings + (findings.empty() || sections.empty() ? "" : "\n") +
                             sections_text(sections, style);
    emit(request, text.empty() ? if_silent : text);
  }
}

void write_further_formats(Request request, const Report& report, const Sections& sections) {
  for (const auto& [format, file] : {std::pair(OutputFormat::markdown, request.markdown_file),
                                     std::pair(OutputFormat::sarif, request.sarif_file)}) {
    request.format = format;
    request.output = file;
    if (!file.empty()) write_one_format(request, report, sections, {});
  }
}

}  // namespace

void refuse_harmful_outputs(const Request& request) {
  for (const std::string& file : {request.output, request.markdown_file, request.sarif_file}) {
    if (const auto worth = is_file(file) ? worth_of(file, request) : std::nullopt)
      fail("{} is {}, so it is not overwritten. Name another file for the output", file, *worth);
  }
}

void write_report(const Request& request, const Report& report, const Sections& sections,
                  const std::string& if_silent) {
  write_one_format(request, report, sections, if_silent);
  write_further_formats(request, report, sections);
}

void write_failure(const Request& request, const std::string& error) {
  Report report;
  report.target = join(request.inputs.paths, ", ");
  report.verdict = Verdict::fail;
  report.findings.emplace_back().headline = "nothing was checked: " + error;
  write_further_formats(request, report, {});
}

void write_text(const Request& request, std::string_view text) { emit(request, text); }

void write_sections(const Request& request, const Report& report, const Sections& sections,
                    const std::vector<Finding>& closing) {
  const auto document = as_document(request, report);
  const std::string findings = findings_text(with_paths_in_advice(closing, request.inputs.paths),
                                             style_of(request, report.roots), View::all_rows);
  emit(request, document ? *document
                         : as_text(request, sections, report.roots) +
                               (findings.empty() ? "" : "\n" + findings));
}

void write_diff(const Request& request, const Diff& diff) {
  if (request.format == OutputFormat::json || request.format == OutputFormat::html) {
    const std::string json = to_json(diff);
    emit(request, request.format == OutputFormat::json ? json : to_html({{}, {}, json}));
  } else if (request.format == OutputFormat::sarif) {
    emit(request, to_sarif(diff, repository_for(request, {})));
  } else {
    const Sections sections = diff_sections(diff, request.view);
    emit(request, as_text(request, sections, {}));
  }
}

}  // namespace cuda_budget
