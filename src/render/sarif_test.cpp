#include "render/sarif.hpp"

#include "format/json_tree.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Sarif, AResultPointsAtTheLineToChange) {
  Measured measured = sample_target(3000);
  measured.modules[0].constant.symbols[0].declared_at = Location{"my tables/k.cu", 7};
  const Json result =
      parse_json(to_sarif(report_on(measured, {"CMEM 2K"}))).at("runs").at(0).at("results").at(0);
  EXPECT_EQ(result.at("ruleId"), "CMEM");
  EXPECT_EQ(result.at("level"), "error");
  const Json place = result.at("locations").at(0).at("physicalLocation");
  EXPECT_EQ(place.at("artifactLocation").at("uri"), "my%20tables/k.cu");
  EXPECT_EQ(place.at("region").at("startLine"), 7);
}

}  // namespace

}  // namespace cuda_budget
