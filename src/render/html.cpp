#include "render/html.hpp"

#include <set>

#include "names/short_names.hpp"
#include "render/page_text.hpp"
#include "stored/json.hpp"
#include "stored/json_pack.hpp"
#include "stored/json_tree.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

/// In JSON a `<` can only be inside a string. Without any, no name can end the script element.
void append_json(std::string& page, std::string_view json) {
  for (auto at = json.find('<'); at != std::string_view::npos; at = json.find('<')) {
    page.append(json.substr(0, at)).append("\\u003c");
    json.remove_prefix(at + 1);
  }
  page += json;
}

/// The page has no table of resources of its own.
std::string resource_table_json() {
  Words rows;
  for (const ResourceInfo& resource : resources()) {
    std::string noun(resource.noun);
    noun.front() = static_cast<char>(noun.front() - 'a' + 'A');
    const char* count_unit = resource.scale == Scale::threads ? "threads" : "";
    rows.push_back(formatted(
        R"("{}": {{"noun": "{}", "unit": "{}", "atLeast": {}, "perKernel": {}, "isBank": {}, "field": "{}"}})",
        resource.keyword, noun, resource.scale == Scale::bytes ? "bytes" : count_unit,
        resource.at_least, resource.per_kernel(), resource.bank != nullptr, resource.field));
  }
  return "{" + join(rows, ", ") + "}";
}

/// Maps each name that is too long to show to a short one, which `why` and KERNELS accept.
std::string short_names_json(const PageData& data) {
  std::vector<std::string_view> documents = data.reports;
  if (data.diff) documents.push_back(*data.diff);
  std::set<std::string> distinct;
  for (const std::string_view document : documents) {
    for (std::string& name : strings_under(document, {"name", "was"}))
      distinct.insert(std::move(name));
  }
  const Words names(distinct.begin(), distinct.end());
  const Words shown = shortened_apart(names);
  Words pairs;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (shown[i] != names[i])
      pairs.push_back(formatted("[{}, {}]", json_string(names[i]), json_string(shown[i])));
  }
  return "[" + join(pairs, ", ") + "]";
}

/// Returns what follows the reports in the page's data.
std::string json_after_reports(const PageData& data) {
  Words pending;
  for (const PendingTarget& entry : data.pending) {
    pending.push_back(formatted(
        R"({{"target": {}, "config": {}, "reason": {}}})", json_string(entry.target),
        entry.config.empty() ? "null" : json_string(entry.config), json_string(entry.reason)));
  }
  return formatted(R"(], "pending": [{}], "diff": {}, "resources": {}, "short_names": {}}})",
                   join(pending, ","), data.diff.value_or("null"), resource_table_json(),
                   short_names_json(data));
}

void append_data(std::string& page, const PageData& data) {
  const std::size_t start = page.size();
  const std::string rest = json_after_reports(data);
  // Growing the page would hold it twice. The eighth is room for the escapes.
  std::size_t size = page_text().size() + rest.size();
  for (const std::string_view report : data.reports) size += report.size();
  page.reserve(size + size / 8);
  page += R"({"reports": [)";
  for (std::size_t i = 0; i < data.reports.size(); ++i)
    append_json(page.append(i > 0 ? "," : ""), data.reports[i]);
  append_json(page, rest);
  // Packing takes longer than all the rest, so it is kept for pages that would be slow to open.
  constexpr std::size_t largest_plain = 16'000'000;
  if (page.size() - start <= largest_plain) return;
  const std::string packed = packed_json(std::string_view(page).substr(start));
  page.resize(start);
  append_json(page, packed);
}

}  // namespace

std::string to_html(const PageData& data) {
  constexpr std::string_view placeholder = "@DATA@";
  const std::string_view frame = page_text();
  const auto gap = frame.find(placeholder);
  std::string page(frame.substr(0, gap));
  append_data(page, data);
  page += frame.substr(gap + placeholder.size());
  return page;
}

}  // namespace cuda_budget
