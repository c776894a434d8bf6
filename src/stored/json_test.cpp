#include "stored/json.hpp"

#include "stored/json_tree.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

std::string stored_sample(const std::string& name) {
  return read_file(Path(TEST_FOLDER) / "stored/version-1" / name);
}

TEST(Json, ReleasedReportsAndRecordsOpenWhole) {
  const std::string report = stored_sample("report.json");
  EXPECT_EQ(to_json(parse_report(report, "report")), report);
  const std::string record = stored_sample("record.json");
  EXPECT_EQ(to_json(parse_record(record, "record")), record);
}

TEST(Json, LayoutAndOrderMeanNothing) {
  // This writes one line with the members in name order, so `modules` comes before `source`.
  Json record = parse_json(stored_sample("record.json"));
  record["zone"] = Json::array({1, 2});
  EXPECT_EQ(stored_kind(record.dump(), "record"), StoredKind::record);
  const Record header = parse_record_header(record.dump(), "record");
  EXPECT_EQ(to_text(header.source), record["source"].get<std::string>());
  EXPECT_TRUE(header.modules.empty());
  const Json report = parse_json(stored_sample("report.json"));
  EXPECT_EQ(name_of(parse_verdict(report.dump(), "report")), report["verdict"].get<std::string>());
}

TEST(Json, AReportThatIsCutShortHasNoVerdict) {
  Measured measured = sample_target();
  measured.modules[0].kernels[0].name = R"(odd"]}\)";
  const std::string text = to_json(report_on(measured, {"REGS 8"}));
  EXPECT_EQ(parse_verdict(text, "report"), Verdict::fail);
  for (std::size_t size = 0; size < text.size() - 1; size += 7) {
    EXPECT_THROW(parse_verdict(text.substr(0, size), "report"), Error) << size;
  }
}

TEST(Json, PiecesAddUpToTheWholeReport) {
  for (const Size modules : {1U, 64U, 200U}) {
    Report report = report_on(sample_target(), {});
    report.modules.resize(modules, Module(report.modules.front()));
    std::string text;
    write_json(report, [&](std::string_view piece) { text += piece; });
    EXPECT_EQ(text, to_json(report));
    EXPECT_EQ(parse_json(text).at("modules").size(), modules);
  }
}

TEST(Json, ANameIsEscapedWhereverItsOddCharacterLies) {
  for (const std::string_view odd : {"\"", "\\", "\n", "\x1f", "é"}) {
    for (std::size_t place = 0; place <= 40; ++place) {
      Report report = report_on(sample_target(), {});
      report.target = std::string(40, 'a').insert(place, odd);
      EXPECT_EQ(parse_json(to_json(report)).at("target"), report.target);
    }
  }
}

TEST(Json, ManyModulesKeepTheirOrderAndLayout) {
  Report report = report_on(sample_target(), {});
  report.modules.resize(200, Module(report.modules.front()));
  for (Size i = 0; i < 200; ++i) report.modules[i].kernels[0].registers = i;
  const std::string text = to_json(report);
  const Json modules = parse_json(text)["modules"];
  ASSERT_EQ(modules.size(), 200U);
  for (Size i = 0; i < 200; ++i) EXPECT_EQ(modules[i]["kernels"][0]["registers"], i);
  report.modules.resize(2);
  const std::string few = to_json(report);
  EXPECT_TRUE(text.starts_with(few.substr(0, few.rfind("\"registers\": 1,"))));
}

TEST(Json, DamageLateInALargeTextIsNamed) {
  std::string start = R"({"values": [)";
  for (int i = 0; i < 1'000'001; ++i) start += "0,";
  const auto refusal = [](const std::string& text) -> std::string {
    try {
      return parse_json(text).type_name();
    } catch (const Error& error) {
      return error.what();
    }
  };
  EXPECT_TRUE(contains(refusal(start + "0"), "cut short"));
  EXPECT_TRUE(
      contains(refusal(start + "\n<<<<<<< ours\n0]}"), "line 2 starts an unresolved merge"));
}

TEST(Json, ANewerFormatIsItsOwnKindOfError) {
  try {
    parse_snapshot(R"({"schema_version": 99, "kind": "baseline"})", "base.json");
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::newer_format);
  }
}

TEST(Json, TheSchemaListsTheResourceTable) {
  Words keywords;
  for (const ResourceInfo& resource : resources()) keywords.emplace_back(resource.keyword);
  const Json schema = parse_json(read_file(TEST_FOLDER "/../schemas/common.schema.json"));
  EXPECT_EQ(schema.at("$defs").at("resource").at("enum").get<Words>(), keywords);
}

}  // namespace

}  // namespace cuda_budget
