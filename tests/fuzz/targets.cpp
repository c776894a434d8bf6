#include "fuzz/targets.hpp"

#include <cstdlib>
#include <functional>
#include <map>

#include "binary/bytes.hpp"
#include "binary/containers.hpp"
#include "binary/content.hpp"
#include "binary/device/cubin.hpp"
#include "binary/device/fatbin.hpp"
#include "binary/device/function_code.hpp"
#include "binary/device/offload.hpp"
#include "binary/device/ptx.hpp"
#include "binary/device/ptx_bodies.hpp"
#include "binary/device_file.hpp"
#include "binary/embedded_code.hpp"
#include "binary/host/archive.hpp"
#include "binary/host/coff_file.hpp"
#include "binary/host/host_object.hpp"
#include "compare/diff.hpp"
#include "compiler/disassembly.hpp"
#include "compiler/log_reader.hpp"
#include "diagnose/messages.hpp"
#include "explain/explain.hpp"
#include "figures/analyse.hpp"
#include "launches/launch_reader.hpp"
#include "lines/line_activity.hpp"
#include "lines/stack_rows.hpp"
#include "lines/warp_roles.hpp"
#include "measure/collector.hpp"
#include "measure/folder/triton_cache.hpp"
#include "render/markdown.hpp"
#include "render/sarif.hpp"
#include "render/size_sections.hpp"
#include "render/text.hpp"
#include "size/savings.hpp"
#include "size/views.hpp"
#include "stored/baseline_file.hpp"
#include "stored/json.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

void judge_and_show(const Measured& measured) {
  Criteria criteria;
  Rule& rule = criteria.rules.emplace_back();
  for (const ResourceInfo& resource : resources())
    rule.limits[resource.id] = Limit{resource.at_least ? 99.0 : 0.0};
  rule.runs_on = {Arch{75}, Arch{90}};
  criteria.last_pass = Snapshot{};
  const Report report = explain(measured, judge(measured, criteria), {});
  findings_text(report.findings, {}, 3);
  sections_markdown(overview_sections(report, {}));
  sections_text(why_sections(report, "*"), {});
  to_json(report);
}

void analyse_images(std::vector<Image> images) {
  Unit unit;
  unit.images = std::move(images);
  ModuleCollector collector;
  for (const Image* image : measured_images(unit)) {
    collector.add(whole_program_source(unit, *image));
    collector.add(link_source({&unit, &unit}, image->arch, ModuleKind::rdc, nullptr));
    collector.add(link_source({&unit, &unit}, image->arch, ModuleKind::rdc, image));
  }
  for (const CollectedModule& measured : collector.modules) {
    const Bank& bank = measured.module.constant;
    Size sum = bank.padding + bank.unattributed;
    for (const Symbol& symbol : bank.symbols) sum += symbol.bytes;
    if (sum != bank.used.value_or(0)) std::abort();  // Rows add up, whatever the input.
  }
  judge_and_show(name_modules(std::move(collector), "fuzz", {}));
}

/// Whatever the input, each view adds up to its bytes.
void fuzz_sizes(std::string_view input) {
  SizeLedger unread;
  unread.detail = SizeDetail::full;
  unread.units.resize(2);
  for (StoredUnit& unit : unread.units) {
    unit.code.bytes = is_fatbin(input) ? split_fatbins(input).front() : input;
  }
  const SizeLedger ledger = read_ledger(std::move(unread));
  DeviceSize size = size_of(ledger);
  for (const auto* view : {&size.by_arch, &size.by_file, &size.by_kernel, &size.by_kind}) {
    Size sum = 0;
    for (const SizeRow& row : *view) sum += row.bytes.stored;
    if (sum != 2 * ledger.units.front().code.bytes.size()) std::abort();
  }
  size.savings = find_savings(ledger, {Size{1} << 16U, 0});
  sections_text(size_sections("fuzz", size, {}, {}), {});
}

/// The finds lie inside the data, in order and without overlap, and each is found again alone.
void fuzz_embedded(std::string_view input) {
  std::size_t end = 0;
  for (const std::string_view find : find_embedded_code(input)) {
    if (offset_in(input, find) < end) std::abort();
    end = offset_in(input, find) + find.size();
    if (end > input.size() || find_embedded_code(find) != std::vector{find}) std::abort();
  }
}

void fuzz_objects(std::string_view input) {
  if (is_archive(input)) {
    read_archive(input);
    return;
  }
  DeviceObject object;
  object.bytes = input;
  find_content(object);
  containers_of(object);
  read_host_symbols(input);
  if (coff_kind(input) != CoffKind::import_member) needed_libraries(input);
}

/// A file of another format is refused, so that each of these targets stays with its own.
template <CoffKind Kind>
void fuzz_coff(std::string_view input) {
  if (coff_kind(input) != Kind) fail("another format");
  fuzz_objects(input);
}

void fuzz_library(std::string_view input) {
  for (const ArchiveMember& member : read_archive(input)) {
    if (coff_kind(member.bytes) != CoffKind::none) fuzz_objects(member.bytes);
  }
}

void fuzz_fatbin(std::string_view input) {
  for (const auto fatbin : split_fatbins(input)) {
    unknown_code_in({fatbin, false, {}});
    analyse_images(read_images({fatbin, false, {}}));
  }
}

void fuzz_offload(std::string_view input) {
  for (const auto unit : split_offload_units(input)) {
    // A unit holds an image, and is found again alone.
    if (read_offload_unit(unit).empty() || split_offload_units(unit) != std::vector{unit})
      std::abort();
    analyse_images(read_images({unit, true, {}}));
  }
}

void fuzz_cubin(std::string_view input) {
  const Image image = read_cubin(input);
  analyse_images({image});
  const ElfFile cubin(input);
  for (const Function& function : image.functions) {
    if (const auto code = find_function(cubin, function.mangled)) {
      read_line_table(cubin, *code);
      spill_addresses(cubin, *code);
    }
  }
}

Owner always_the_user(const std::string& /*file*/) { return Owner::user; }

void fuzz_ptx(std::string_view input) {
  analyse_images({read_ptx(input, true)});
  const PtxOutline outline = outline_ptx(input);
  if (outline.functions.empty()) return;
  with_attributes(input, outline.functions.back(), {});
  RowTally tally(always_the_user);
  add_stack_rows({64, 8, read_bodies(outline, outline.functions.back()), {}}, tally);
  if (tally.total() != 64) std::abort();
}

void fuzz_listing(std::string_view input) {
  const MachineCode code = read_disassembly(input);
  const ControlFlow flow(code);
  const Liveness liveness(flow);
  Size sum = 0;
  for (const WhereRow& row : register_rows(liveness, {}, 256, always_the_user)) sum += row.amount;
  const std::vector<Size> roles = role_of_each_instruction(flow);
  if (sum != 256 && std::ranges::count(roles, 0U) == std::ssize(roles)) std::abort();
  role_of_warpgroup(flow, 1);
  LineTally(always_the_user).add_instructions(flow, {});
}

void fuzz_launches(std::string_view input) {
  if (!read_launches(input, [](std::string_view symbol) { return contains(symbol, "kernel"); }))
    fail("it is no host file");
}

/// However the output is cut into pieces, the same must be printed.
void fuzz_logs(std::string_view input) {
  LogReader whole(true);
  LogReader pieces(true);
  const std::string expected = whole.feed(input);
  std::string printed;
  for (std::size_t at = 0; at < input.size(); at += 7) printed += pieces.feed(input.substr(at, 7));
  if (expected + whole.finish() != printed + pieces.finish()) std::abort();
  sight(whole.log().errors);
}

void fuzz_json(std::string_view input) {
  try {
    name_of_variant("k", parse_triton_metadata(input, "input").value_or(TritonMetadata{}), input);
    parse_compile_database(input, "input");
  } catch (const Error& error) {
    trace("{}", error.what());
  }
  const auto kind = stored_kind(input, "input");
  if (kind == StoredKind::record) {
    parse_record_header(input, "input");
    to_json(parse_record(input, "input"));
  } else if (kind == StoredKind::baseline) {
    const Snapshot snapshot = parse_snapshot(input, "input");
    sections_text(diff_sections(compare({}, snapshot), {}), {});
    compare(snapshot, snapshot);
    to_baseline_file(snapshot);
  } else {
    const Report report = parse_report(input, "input");
    findings_text(report.findings, {}, 3);
    findings_markdown(report, 3);
    to_sarif(report);
    if (report.history) sections_text(diff_sections(*report.history, {}), {});
    if (report.size) sections_text(size_sections("fuzz", sum_of({&*report.size}), {}, {}), {});
    judge_and_show(figures_of_saved(report));
  }
}

}  // namespace

bool run_fuzz_target(std::string_view target, std::string_view input) {
  static const std::map<std::string_view, std::function<void(std::string_view)>> targets = {
      {"sizes", fuzz_sizes},
      {"embedded", fuzz_embedded},
      {"objects", fuzz_objects},
      {"fatbin", fuzz_fatbin},
      {"cubin", fuzz_cubin},
      {"ptx", fuzz_ptx},
      {"listing", fuzz_listing},
      {"launches", fuzz_launches},
      {"logs", fuzz_logs},
      {"commands", fuzz_commands},
      {"build", fuzz_build},
      {"json", fuzz_json},
      {"sources", fuzz_sources},
      {"offload", fuzz_offload},
      {"coff", fuzz_coff<CoffKind::object>},
      {"bigobj", fuzz_coff<CoffKind::big_object>},
      {"lib", fuzz_library},
      {"exe", fuzz_coff<CoffKind::image>},
      {"dll", fuzz_coff<CoffKind::image>},
  };
  try {
    targets.at(target)(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace cuda_budget
