// What the command line asks for.
#pragma once

#include <optional>
#include <string>

#include "cli/inputs.hpp"
#include "render/sections.hpp"
#include "render/size_sections.hpp"

namespace cuda_budget {

enum class OutputFormat : std::uint8_t { text, json, html, markdown, sarif };

struct Request {
  InputOptions inputs;
  OutputFormat format = OutputFormat::text;
  std::string output;  ///< The file to write. If it is empty, the result goes to standard output.
  std::optional<Path> source_root;  ///< What paths in SARIF and Markdown are relative to.
  /// Files that get these two formats as well, in the same run.
  std::string markdown_file;
  std::string sarif_file;
  View view;
  Words kernels;
  Words archs;
  bool lines = false;  ///< `why` also traces each kernel to its source lines.
  SizeStyle size_style;
  bool exact_savings = false;
  std::string rule_file;
  bool accepts = false;                     ///< The baselines are written anew before the check.
  bool as_toml = false;                     ///< `suggest` writes a file of rules.
  std::string kept_folder = "cuda-budget";  ///< Where `exec` leaves its report and its page.
};

}  // namespace cuda_budget
