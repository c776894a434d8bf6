#include "probe/launch_lines.hpp"

#include <algorithm>

#include "binary/device_file.hpp"
#include "binary/host/elf_file.hpp"
#include "compiler/kernel_commands.hpp"
#include "names/names.hpp"
#include "probe/source_files.hpp"
#include "source/tokens.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

using HostFileKey = std::pair<Path, std::optional<std::string>>;

HostFileKey file_of(const HostPlace& call) { return {call.file, call.member}; }

/// Returns the line of the only `<<<` that follows the kernel's name.
std::optional<Size> only_launch_in(std::string_view text, const std::string& kernel) {
  const std::string plain = without_template_arguments(kernel);
  const std::string name = plain.substr(plain.rfind(':') + 1);
  const std::vector<SourceToken> tokens = tokenise(text).tokens;
  std::vector<Size> lines;
  for (const SourceToken& token : tokens) {
    if (token.text != name) continue;
    const std::string_view rest =
        text.substr(static_cast<std::size_t>(token.text.data() - text.data()));
    if (contains(rest.substr(0, rest.find_first_of("(;{")), "<<<")) lines.push_back(token.line);
  }
  return lines.size() == 1 ? std::optional(lines.front()) : std::nullopt;
}

/// Finds the file that follows `unit` in a line table that readelf has printed. Its rows are
/// `INDEX ... (offset: 0x3e): NAME`, and a file's row has its folder's index in the third column.
std::optional<Path> first_file_after(std::string_view listing, const std::string& unit) {
  std::vector<Path> folders;
  bool is_next = false;
  for (const std::string_view line : split(listing, '\n')) {
    const std::vector<std::string_view> columns = split(trim(line), '\t');
    const std::size_t start = line.find("): ");
    if (start == std::string_view::npos || columns.size() < 3) continue;
    const std::string_view name = line.substr(start + 3);
    const std::optional<Size> folder = parse_number(columns[2]);
    if (!folder && columns[0] == "0") folders.clear();
    if (!folder) folders.emplace_back(name);
    if (is_next && folder && *folder < folders.size()) return folders[0] / folders[*folder] / name;
    is_next = name == unit;
  }
  return std::nullopt;
}

class LaunchLines {
 public:
  LaunchLines(const Measured& measured, ProbeRunner& probes)
      : measured_(&measured), probes_(&probes) {}

  void ask_about(const Launch& launch) {
    for (const HostPlace& call : launch.calls) asked_[file_of(call)].insert(call);
  }

  void find(bool may_compile) {
    for (const auto& [file, calls] : asked_) {
      try {
        for (const DeviceObject& object : open_unread_objects(file.first)) {
          if (object.member == file.second) find_in(object, calls, may_compile);
        }
      } catch (const Error& error) {
        trace("launches go without their lines: {}", error.what());
      }
    }
  }

  /// Returns the user's innermost line, and then each place that it is called from.
  [[nodiscard]] std::vector<Location> lines_of(const Launch& launch, const Kernel& kernel) const {
    std::vector<Location> lines;
    if (launch.calls.empty()) return lines;
    const Compile* compile = compile_of(file_of(launch.calls.front()));
    const OwnerOf owner_of = owners_for(measured_->roots, compile);
    for (const HostPlace& call : launch.calls) {
      const auto found = frames_.find(call);
      for (const Location& at : found != frames_.end() ? found->second : std::vector<Location>{}) {
        if (owner_of(at.file) != Owner::toolkit && is_file(at.file))
          lines.push_back(measured_->roots.stored(at));
      }
    }
    if (!lines.empty() || compile == nullptr || !is_file(compile->source)) return lines;
    const bool is_only = std::ranges::all_of(kernel.launches, [&](const Launch& other) {
      return other.calls.empty() || file_of(other.calls.front()) != file_of(launch.calls.front()) ||
             std::tie(other.block, other.dynamic_shared) ==
                 std::tie(launch.block, launch.dynamic_shared);
    });
    const auto line =
        is_only ? only_launch_in(read_file(compile->source), kernel.name) : std::nullopt;
    return {measured_->roots.stored(Location{compile->source.string(), line})};
  }

 private:
  [[nodiscard]] const Compile* compile_of(const HostFileKey& file) const {
    for (const auto& [unit, compile] : measured_->provenance.compiles) {
      if (file.second ? unit.object.member == file.second &&
                            file.first.filename() == Path(unit.object.file).filename()
                      : compile.object == file.first)
        return &compile;
    }
    return nullptr;
  }

  /// Returns "" unless the object that it makes has the same code at the calls.
  std::string compiled_with_lines(const Compile& compile, const ElfFile& built,
                                  const std::set<HostPlace>& calls) {
    const Invocation& command = compile.invocation;
    if (!command.is_cuda() || command.barred) return {};
    Words options = toolchain_of(command).object_options(command.relocatable);
    append(options, command.arch_flags);
    append(options, command.driver == Driver::nvcc ? Words{"-Xcompiler=-g1"}
                                                   : Words{"-Xarch_host", "-gline-tables-only"});
    std::string again = probes_->run(object_probe("a launch's line", compile, options))
                            .file(kernel_probe_output)
                            .value_or("");
    if (again.empty()) return again;
    const ElfFile lined(again);
    const bool is_same = std::ranges::all_of(calls, [&](const HostPlace& call) {
      // nvcc's code that registers a file comes after the user's, and may differ between compiles.
      return built.content(call.section).substr(0, call.offset + 1) ==
             lined.content(call.section).substr(0, call.offset + 1);
    });
    return is_same ? again : "";
  }

  void find_in(const DeviceObject& object, const std::set<HostPlace>& calls, bool may_compile) {
    const ElfFile built(object.bytes);
    const Compile* compile = compile_of({object.path, object.member});
    const bool has_lines = built.find(".debug_line") != nullptr;
    std::string copy;
    if (has_lines && object.member) copy = object.bytes;
    if (!has_lines && may_compile && compile != nullptr)
      copy = compiled_with_lines(*compile, built, calls);
    if (!has_lines && copy.empty()) return;
    // An addr2line reads only the objects of the processors that it was built for.
    constexpr char aarch64_machine = '\xb7';
    const auto for_arm = object.bytes.at(18) == aarch64_machine
                             ? find_program("aarch64-linux-gnu-addr2line")
                             : std::nullopt;
    std::map<std::string, std::vector<HostPlace>> by_section;
    for (const HostPlace& call : calls) by_section[call.section].push_back(call);
    const Path file = copy.empty() ? object.path : probes_->new_folder() / "host.o";
    if (!copy.empty()) write_atomically(file, copy);
    for (const auto& [section, own] : by_section) {
      Words words{for_arm.value_or("addr2line"),
                  "--addresses",
                  "--inlines",
                  "--exe",
                  file,
                  "--section",
                  section};
      for (const HostPlace& call : own) words.push_back(formatted("{:#x}", call.offset));
      add_frames(with_true_files(output_of(words), file), own);
    }
  }

  std::string output_of(const Words& words) {
    Probe probe{"the lines of host code", [words](const Path&) { return Command{{}, words}; }};
    probe.measures = true;
    return probes_->run(probe).run.output;
  }

  /// In DWARF 5, addr2line 2.40 gives the first rows of a table to the file that was compiled,
  /// which is nvcc's temporary one. They belong to the next file of the table.
  std::string with_true_files(std::string frames, const Path& object) {
    constexpr std::string_view ending = ".cudafe1.cpp";
    std::set<std::string> units;
    for (const std::string_view line : split(frames, '\n')) {
      const std::size_t end = line.find(ending);
      if (end != std::string_view::npos) units.emplace(line.substr(0, end + ending.size()));
    }
    const std::string listing =
        units.empty() ? "" : output_of({"readelf", "--wide", "--debug-dump=rawline", object});
    for (const std::string& unit : units) {
      if (const auto file = first_file_after(listing, Path(unit).filename().string()))
        frames = replace_all(frames, unit, file->string());
    }
    return frames;
  }

  /// Each address is followed by a line for each frame, such as `/a/k.cu:12 (discriminator 2)`.
  void add_frames(const std::string& output, const std::vector<HostPlace>& calls) {
    std::size_t next = 0;
    for (std::string_view line : split(output, '\n')) {
      if (line.starts_with("0x")) ++next;
      line = line.substr(0, line.rfind(" (discriminator"));
      const std::size_t colon = line.rfind(':');
      const auto number = parse_number(line.substr(colon + 1));
      if (next > 0 && next <= calls.size() && colon != std::string_view::npos && number > 0U)
        frames_[calls[next - 1]].push_back({resolve(line.substr(0, colon)).string(), number});
    }
  }

  const Measured* measured_;
  ProbeRunner* probes_;
  std::map<HostFileKey, std::set<HostPlace>> asked_;
  std::map<HostPlace, std::vector<Location>> frames_;
};

}  // namespace

bool is_about(const Violation& violation, const Launch& launch) {
  return launch.fault && launch.is_error() == (violation.breach != Breach::may_be_low);
}

void find_launch_rows(const std::vector<Cause>& causes, const Measured& measured, bool may_compile,
                      ProbeRunner& probes, Evidence& evidence) {
  std::vector<Case> cases;
  for (const Cause& cause : causes) {
    const Violation& lead = *cause.lead().violation;
    if (lead.resource == Resource::launch_errors && lead.breach != Breach::not_measured)
      append(cases, cause.cases);
  }
  std::erase_if(cases, [](const Case& subject) { return subject.kernel == nullptr; });
  LaunchLines lines(measured, probes);
  bool has_error = false;
  for (const auto& [violation, module, kernel] : cases) {
    has_error |= violation->severity == Severity::error;
    for (const Launch& launch : kernel->launches) {
      if (is_about(*violation, launch)) lines.ask_about(launch);
    }
  }
  lines.find(may_compile && has_error);
  for (const auto& [violation, module, kernel] : cases) {
    Inquiry& inquiry = evidence.inquiries[inquiry_key(*violation)];
    for (const Launch& launch : kernel->launches) {
      if (!is_about(*violation, launch)) continue;
      WhereRow row;
      row.amount = 1;
      row.kind = RowKind::launch;
      row.at = lines.lines_of(launch, *kernel);
      // The copies that inlining has made of one launch start with the same lines.
      const auto is_copy = [&](const std::pair<Launch, WhereRow>& other) {
        const std::size_t own =
            std::min({launch.calls.size(), row.at.size(), other.second.at.size()});
        return std::tie(other.first.block, other.first.dynamic_shared, other.first.fault) ==
                   std::tie(launch.block, launch.dynamic_shared, launch.fault) &&
               std::equal(row.at.begin(), row.at.begin() + static_cast<std::ptrdiff_t>(own),
                          other.second.at.begin());
      };
      if (std::ranges::any_of(inquiry.launches, is_copy)) continue;
      inquiry.where.push_back(row);
      inquiry.launches.emplace_back(launch, std::move(row));
    }
  }
}

}  // namespace cuda_budget
