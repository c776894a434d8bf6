#include "render/sarif.hpp"

#include "stored/json_tree.hpp"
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

Json first_run(const Report& report) { return parse_json(to_sarif(report)).at("runs").at(0); }

TEST(Sarif, AFingerprintOutlivesMovesAndNewFigures) {
  const auto fingerprint = [](Size registers, const std::string& name, const Location& at) {
    Measured measured = sample_target(1000, registers);
    measured.modules[0].kernels[0].name = name;
    measured.modules[0].kernels[0].declared_at = at;
    return first_run(report_on(measured, {"REGS 32"}))
        .at("results")
        .at(0)
        .at("partialFingerprints");
  };
  EXPECT_EQ(fingerprint(40, "blur<1>", {"k.cu", 3}), fingerprint(64, "blur<2>", {"new/k.cu", 90}));
  EXPECT_NE(fingerprint(40, "blur<1>", {"k.cu", 3}), fingerprint(40, "sharpen", {"k.cu", 3}));
}

TEST(Sarif, ErrorsAreKeptWhenThereAreTooManyResults) {
  Report report = report_on(sample_target(), {"REGS 8"});
  Finding warning;
  warning.severity = Severity::warning;
  report.findings.insert(report.findings.begin(), 5100, warning);
  const Json results = first_run(report).at("results");
  ASSERT_EQ(results.size(), 5000U);
  EXPECT_EQ(results.front().at("ruleId"), "REGS");
  EXPECT_TRUE(
      results.back().at("message").at("text").get<std::string>().starts_with("102 more results"));
}

}  // namespace

}  // namespace cuda_budget
