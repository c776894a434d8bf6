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

TEST(Json, ManyModulesKeepTheirOrderInPieces) {
  Report report = report_on(sample_target(), {});
  report.modules.resize(200, Module(report.modules.front()));
  for (Size i = 0; i < 200; ++i) report.modules[i].kernels[0].registers = i;
  std::string text;
  write_json(report, [&](std::string_view piece) { text += piece; });
  EXPECT_EQ(text, to_json(report));
  const Json modules = parse_json(text)["modules"];
  ASSERT_EQ(modules.size(), 200U);
  for (Size i = 0; i < 200; ++i) EXPECT_EQ(modules[i]["kernels"][0]["registers"], i);
}

TEST(Json, AnOddCharacterInANameIsEscaped) {
  for (const char* name : {"a\"b", "a\\b", "a\nb", "a\x1f", "é"}) {
    Report report = report_on(sample_target(), {});
    report.target = name;
    EXPECT_EQ(parse_json(to_json(report)).at("target"), name);
  }
}

TEST(Json, AHeaderIsReadFromAWholeRecordOnly) {
  const std::string text = stored_sample("record.json");
  Record record = parse_record(text, "record");
  ASSERT_FALSE(record.modules.empty());
  record.modules.clear();
  EXPECT_EQ(to_json(parse_record_header(text, "record")), to_json(record));
  for (std::size_t size = 0; size < text.size() - 1; ++size)
    EXPECT_THROW(parse_record_header(text.substr(0, size), "record"), Error) << size;
}

TEST(Json, DamageIsNamed) {
  const auto refusal = [](const std::string& text) {
    EXPECT_TRUE(looks_like_json(text));
    return error_from([&] { parse_json(text); });
  };
  EXPECT_TRUE(contains(refusal("{\"a\": [0"), "unexpected end of input"));
  EXPECT_TRUE(contains(refusal("{\n<<<<<<< ours\n}"), "line 2 starts an unresolved merge"));
  EXPECT_TRUE(contains(refusal({"\xFF\xFE{\0}\0", 6}), "not saved as UTF-8"));
  EXPECT_TRUE(contains(refusal({"\0{\0}", 4}), "not saved as UTF-8"));
}

TEST(Json, OnlyBracketsOutsideStringsAndCommentsNest) {
  const auto refusal = [](std::size_t depth, std::string_view level) {
    std::string text;
    for (std::size_t i = 0; i < depth; ++i) text += level;
    return error_from([&] { parse_json(text + "0" + std::string(depth, ']')); });
  };
  for (const char* level : {"[", R"(["[\"[",)", R"(["]\\",)", "[/* \" ] */", "[// \" ]\n"}) {
    EXPECT_EQ(refusal(64, level), "") << level;
    EXPECT_EQ(refusal(65, level), "it nests deeper than the limit of 64") << level;
  }
}

TEST(Json, AWrongValueIsNamedByTheWayToIt) {
  Json report = parse_json(stored_sample("report.json"));
  report["modules"][0]["kernels"][1]["stack"] = 0.5;
  EXPECT_EQ(error_from([&] { parse_report(report.dump(), "f"); }),
            "f: modules: entry 1: kernels: entry 2: stack: expected a whole number, not 0.5");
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
