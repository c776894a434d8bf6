#include "render/html.hpp"

#include "names/short_names.hpp"
#include "stored/json.hpp"
#include "stored/json_tree.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

Json data_of(const std::string& page) {
  const std::string_view element = between(page, "id=\"data\"", "</script>").value_or(">");
  return parse_json(element.substr(element.find('>') + 1));
}

TEST(Html, GivesAShortNameForEachLongOneHoweverTheJsonIsSpaced) {
  const std::string name = "tiles::blend<\"" + std::string(80, 'x') + "\">";
  const std::string other(90, 'y');
  const std::string diff = R"({"list": ["name", ")" + other +
                           R"("], "text": "\"name\": ", "name": "blur", "a": {"was"
    :)" + json_string(name) +
                           "}}";
  const Json pairs = data_of(to_html({{}, {}, diff})).at("short_names");
  ASSERT_EQ(pairs.size(), 1U);
  EXPECT_EQ(pairs[0][0], name);
  EXPECT_TRUE(is_shown_for(pairs[0][1].get<std::string>(), name));
}

TEST(Html, CarriesTheReportAndTheResourceTableAsData) {
  Measured measured = sample_target();
  measured.target = "</script><b>";
  const std::string report = to_json(report_on(measured, {}));
  const Json data = data_of(to_html({{report}, {}, {}}));
  EXPECT_EQ(data.at("reports").at(0).at("target"), "</script><b>");
  EXPECT_EQ(data.at("resources").size(), resources().size());
  EXPECT_EQ(data.at("resources").at("REGS").at("field"), "registers");
}

}  // namespace

}  // namespace cuda_budget
