#include "render/html.hpp"

#include "format/json.hpp"
#include "format/json_tree.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Html, CarriesTheReportAndTheResourceTableAsData) {
  Measured measured = sample_target();
  measured.target = "</script><b>";
  const std::string report = to_json(report_on(measured, {}));
  const std::string page = to_html({{report}, {}, {}});
  const std::string_view element = between(page, "id=\"data\"", "</script>").value_or(">");
  const Json data = parse_json(element.substr(element.find('>') + 1));
  EXPECT_EQ(data.at("reports").at(0).at("target"), "</script><b>");
  EXPECT_EQ(data.at("resources").size(), resources().size());
  EXPECT_EQ(data.at("resources").at("REGS").at("field"), "registers");
}

}  // namespace

}  // namespace cuda_budget
