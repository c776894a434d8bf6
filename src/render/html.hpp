// The self-contained page. Its markup, style and script are in page/; this hands them the data.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_budget {

/// A target with a budget but no report.
struct PendingTarget {
  std::string target;
  std::string config;
  std::string reason;
};

struct PageData {
  std::vector<std::string_view> reports;  ///< as stored
  std::vector<PendingTarget> pending;
  std::optional<std::string_view> diff;  ///< as stored
};

std::string to_html(const PageData& data);

}  // namespace cuda_budget
