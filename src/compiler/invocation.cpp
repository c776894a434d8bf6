#include "compiler/invocation.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/options.hpp"
#include "os/system.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

bool has_extension(std::string_view word, std::initializer_list<std::string_view> extensions) {
  return std::ranges::any_of(extensions, [&](auto extension) { return word.ends_with(extension); });
}

bool is_link_input(std::string_view word) {
  return has_extension(word, {".o", ".obj", ".a", ".lo", ".cubin", ".fatbin", ".so"}) ||
         contains(word.substr(word.rfind('/') + 1), ".so.");
}

/// `[sm_80,compute_80]`, quoted or not.
std::vector<std::string_view> split_codes(std::string_view list) {
  std::vector<std::string_view> codes;
  while (!list.empty()) {
    const auto end = std::min(list.find_first_of("[]\",\\ "), list.size());
    if (end > 0) codes.push_back(list.substr(0, end));
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return codes;
}

/// nvcc splits its option files and variables as a shell would, but takes an apostrophe for a
/// letter.
Words nvcc_words(std::string_view text) {
  Words words = shell_words(replace_all(text, "'", "\1"));
  for (std::string& word : words) std::ranges::replace(word, '\1', '\'');
  return words;
}

class InvocationParser {
 public:
  explicit InvocationParser(Invocation& result) : result_(&result) {}

  void parse(const Words& words, std::size_t depth) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (word.starts_with('@')) {
        expand(word.substr(1), depth, shell_words);
      } else if (!word.starts_with('-')) {
        result_->expanded.words.push_back(word);
        add_plain_word(word);
      } else if (OptionMatch match = match_option(word, result_->driver); match.option == nullptr) {
        if (word.starts_with("-Wl,")) add_linker_words(word);
        if (!word.starts_with("-Wp,-M") && !word.starts_with("-MF")) result_->flags.push_back(word);
        result_->expanded.words.push_back(word);
      } else {
        Words spelling{word};
        if (match.option->takes_value && !match.value && i + 1 < words.size()) {
          match.value = words[++i];
          spelling.push_back(words[i]);
        }
        if (match.option->role != Role::options_file) append(result_->expanded.words, spelling);
        apply(match.option->role, match.value.value_or(""), spelling, depth);
      }
    }
  }

  void finish() {
    Invocation& result = *result_;
    // `-dlink -cubin` is still a device link.
    if (bare_output_ && result.phase == Phase::link) result.phase = Phase::compile;
    if (result.driver == Driver::nvlink) result.phase = Phase::device_link;
    if (any_file_is_source_) take_other_files_as_sources();
    read_gencodes();
    if (!arch_.empty() && codes_.empty()) {
      if (result.lto && result.phase == Phase::compile) {
        names_code_ = true;  // `-dlto` turns the machine code into LTO IR.
      } else {
        add_codes(arch_, arch_);
      }
    }
    for (const std::string& codes : codes_) add_codes(arch_, codes);
    result.makes_machine_code =
        !offload_lto_ && (!names_code_ || !result.targets.empty() || has_unnamed_target_);
    // With `-rdc=true -c`, nvcc ignores --resource-usage and says so.
    if (resource_usage_ && (!result.relocatable || result.phase != Phase::compile)) {
      result.verbose = true;
    }
    if (other_phase_ || (result.sources.empty() && result.inputs.empty())) {
      result.phase = Phase::other;
    }
  }

 private:
  [[nodiscard]] Path path_of(std::string_view word) const {
    return resolve(word, result_->command.folder);
  }

  void expand(std::string_view file, std::size_t depth, Words (*words_of)(std::string_view)) {
    if (depth >= limits::option_file_depth || ++files_read_ > limits::option_files) {
      fail("option files nest more than {} deep or number over {}, at {}",
           limits::option_file_depth, limits::option_files, file);
    }
    // A missing one is for the compiler to complain of.
    if (is_file(path_of(file))) parse(words_of(read_file(path_of(file))), depth + 1);
  }

  void add_plain_word(const std::string& word) {
    if (is_link_input(word)) {
      result_->inputs.emplace_back(path_of(word));
    } else if (has_extension(word, {".cu", ".cpp", ".cc", ".cxx", ".c", ".C", ".ptx"})) {
      result_->sources.push_back(path_of(word));
      result_->source_positions.push_back(result_->inputs.size());
    } else {
      other_words_.push_back({result_->flags.size(), result_->inputs.size()});
      result_->flags.push_back(word);
    }
  }

  /// `-x` holds for every file of the command, also those that come before it.
  void take_other_files_as_sources() {
    Invocation& result = *result_;
    const auto at = [](auto& list, std::size_t i) {
      return list.begin() + static_cast<std::ptrdiff_t>(i);
    };
    std::size_t taken = 0;
    for (const OtherWord& word : other_words_) {
      const std::size_t place = word.flag - taken;
      if (place >= result.flags.size() || !is_file(path_of(result.flags[place]))) continue;
      const auto later = std::ranges::upper_bound(result.source_positions, word.inputs_before);
      result.sources.insert(result.sources.begin() + (later - result.source_positions.begin()),
                            path_of(result.flags[place]));
      result.source_positions.insert(later, word.inputs_before);
      result.flags.erase(at(result.flags, place));
      ++taken;
    }
  }

  void add_linker_words(std::string_view list) {
    for (const auto piece : split(list, ',')) {
      const std::string option = std::exchange(last_linker_word_, piece);
      if (option == "--exclude-libs") continue;
      if (option == "-L" || (piece.starts_with("-L") && piece.size() > 2)) {
        result_->library_folders.push_back(path_of(piece.substr(option == "-L" ? 0 : 2)));
      } else if (option == "-l" || (piece.starts_with("-l") && piece.size() > 2)) {
        result_->inputs.emplace_back(
            LibraryName{std::string(piece.substr(option == "-l" ? 0 : 2))});
      } else if (!piece.starts_with('-') && has_extension(piece, {".a", ".o"})) {
        result_->inputs.emplace_back(path_of(piece));
      }
    }
  }

  /// Drops from a list of the host compiler's options those that write files, which a probe must
  /// not. An option's value may come with the next list.
  std::string without_side_files(const std::string& list) {
    constexpr auto with_a_file = std::to_array<std::string_view>({"-MF", "-MT", "-MQ", "-MJ"});
    std::string kept;
    for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
      for (end = start; end < list.size() && list[end] != ',' && list[end] != ' '; ++end) {
        if (list[end] == '\\') ++end;
      }
      const std::string piece = list.substr(start, end - start);
      const bool is_value =
          !piece.empty() && std::exchange(awaits_side_file_, is_among(piece, with_a_file));
      const bool writes = piece.starts_with("-M") || piece.starts_with("-Wp\\,-M") ||
                          piece.starts_with("-save-temps");
      if (!is_value && !writes) kept += list.substr(start, end + 1 - start);
    }
    if (kept != list && (kept.ends_with(',') || kept.ends_with(' '))) kept.pop_back();
    return kept;
  }

  void add_codes(std::string_view source_name, std::string_view codes) {
    const auto source = Arch::parse(source_name);
    for (const std::string_view code : split_codes(codes)) {
      names_code_ = true;
      const auto arch = Arch::parse(code);
      const bool lto_code = code.starts_with("lto_");
      if (!arch) {
        has_unnamed_target_ = true;  // native, all, all-major
      } else if (code.starts_with("compute_") || (lto_code && result_->phase == Phase::compile)) {
        result_->ptx_only.push_back(*arch);
      } else {
        result_->targets.push_back({source.value_or(*arch), *arch});
      }
      result_->lto |= lto_code;
    }
  }

  void change_archs(std::string_view list, bool adds) {
    for (const std::string_view name : split(list, ',')) {
      const auto arch = Arch::parse(name);
      std::erase_if(result_->targets,
                    [&](const CodeTarget& target) { return target.real == arch || name == "all"; });
      if (adds && arch) result_->targets.push_back({*arch, *arch});
    }
  }

  void apply(Role role, const std::string& value, const Words& spelling, std::size_t depth) {
    Invocation& result = *result_;
    Words* keep_in = nullptr;
    switch (role) {
      case Role::compile_relocatable:
        result.relocatable = true;
        [[fallthrough]];
      case Role::compile:
        result.phase = Phase::compile;
        break;
      case Role::compile_bare:
        bare_output_ = true;
        result.output_extension = spelling.front().ends_with("cubin") ? ".cubin" : ".fatbin";
        break;
      case Role::device_link:
        result.phase = Phase::device_link;
        break;
      case Role::other_phase:
        other_phase_ = true;
        break;
      case Role::output:
        result.output = path_of(value);
        break;
      case Role::output_folder:
        result.output_folder = path_of(value);
        break;
      case Role::library:
        for (const auto name : split(value, ',')) {
          result.inputs.emplace_back(LibraryName{std::string(name)});
        }
        break;
      case Role::library_folder:
        for (const auto folder : split(value, ',')) {
          result.library_folders.push_back(path_of(folder));
        }
        keep_in = &result.flags;
        break;
      case Role::options_file:
        for (const auto file : split(value, ',')) expand(file, depth, nvcc_words);
        break;
      case Role::arch:
        arch_ = value;
        keep_in = &result.arch_flags;
        break;
      case Role::code:
        codes_.push_back(value);
        keep_in = &result.arch_flags;
        break;
      case Role::gencode:
        gencodes_.push_back(value);
        keep_in = &result.arch_flags;
        break;
      case Role::added_archs:
      case Role::removed_archs:
        change_archs(value, role == Role::added_archs);
        [[fallthrough]];
      case Role::carried_ptx:
        keep_in = &result.arch_flags;
        break;
      case Role::offload_lto:
        offload_lto_ = true;
        keep_in = &result.arch_flags;
        break;
      case Role::rdc:
      case Role::rdc_on:
      case Role::rdc_off:
        result.relocatable = role == Role::rdc_on || value == "true";
        break;
      case Role::lto:
        result.lto = true;
        keep_in = &result.arch_flags;
        break;
      case Role::resource_usage:
        resource_usage_ = true;
        break;
      case Role::ptxas:
        for (const auto piece : split_codes(value)) {
          result.verbose |= piece == "-v" || piece == "-v2" || piece.starts_with("--verbose");
          result.silent |= piece == "-w" || piece.ends_with("-disable-warnings");
        }
        keep_in = &result.flags;
        break;
      case Role::no_warnings:
        result.silent = true;
        keep_in = &result.flags;
        break;
      case Role::host_options:
        if (const std::string kept = without_side_files(value); kept == value) {
          keep_in = &result.flags;
        } else if (!kept.empty()) {
          result.flags.push_back("-Xcompiler=" + kept);
        }
        break;
      case Role::linker:
        add_linker_words(value);
        break;
      case Role::threads:
        result.threaded = value != "1";
        keep_in = &result.flags;
        break;
      case Role::language:
        any_file_is_source_ = true;
        [[fallthrough]];
      case Role::kept:
        keep_in = &result.flags;
        break;
      case Role::dropped:
        break;
    }
    if (keep_in != nullptr) keep_in->insert(keep_in->end(), spelling.begin(), spelling.end());
  }

  /// Waits for the phase, since `lto_80` makes machine code in a link but not in a compile.
  void read_gencodes() {
    for (const std::string& value : gencodes_) {
      const auto codes = value.find("code=");
      if (codes == std::string::npos) continue;
      const std::string closed = value + ",";
      const std::string_view list = std::string_view(value).substr(codes + 5);
      add_codes(between(closed, "arch=", ",").value_or(""), list.substr(0, list.find(",arch=")));
    }
  }

  /// A word that is neither an option nor named like a source or a link's input.
  struct OtherWord {
    std::size_t flag;
    std::size_t inputs_before;
  };

  Invocation* result_;
  std::vector<OtherWord> other_words_;
  std::string last_linker_word_;
  std::string arch_;
  Words codes_;
  Words gencodes_;
  std::size_t files_read_ = 0;
  bool names_code_ = false;
  bool has_unnamed_target_ = false;
  bool offload_lto_ = false;
  bool other_phase_ = false;
  bool bare_output_ = false;
  bool resource_usage_ = false;
  bool any_file_is_source_ = false;
  bool awaits_side_file_ = false;
};

}  // namespace

Path Invocation::object_for(const Path& source) const {
  if (output) return *output;
  return (output_folder.empty() ? command.folder : output_folder) /
         source.filename().replace_extension(output_extension);
}

std::vector<Path> Invocation::objects() const {
  std::vector<Path> files;
  for (const Path& source : sources) files.push_back(object_for(source));
  return files.empty() && output ? std::vector{*output} : files;
}

std::vector<Path> Invocation::input_files() const {
  std::vector<Path> files;
  for (const LinkArgument& input : inputs) {
    if (const Path* file = std::get_if<Path>(&input)) files.push_back(*file);
  }
  return files;
}

Words Invocation::input_words() const {
  Words words;
  for (const LinkArgument& input : inputs) {
    const Path* file = std::get_if<Path>(&input);
    words.push_back(file != nullptr ? file->string() : "-l" + std::get<LibraryName>(input).name);
  }
  return words;
}

void Invocation::learn_targets(const std::vector<CodeFor>& made) {
  if (driver != Driver::nvcc || !targets.empty()) return;
  for (const CodeFor& code : made) {
    if (code.code == Code::machine) targets.push_back({code.arch, code.arch});
  }
}

Command Invocation::with_options(const Words& extra) const {
  if (barred) fail("{} may not be run", compiler());
  Command result{command.folder, {compiler()}};
  result.words.insert(result.words.end(), flags.begin(), flags.end());
  result.words.insert(result.words.end(), extra.begin(), extra.end());
  return result;
}

std::string Compile::source_word() const {
  const Words& words = invocation.expanded.words;
  const auto word = std::ranges::find(words, source, [&](const std::string& each) {
    return resolve(each, invocation.command.folder);
  });
  return word == words.end() ? source.string() : *word;
}

Invocation parse_invocation(const Command& command, const Compilers& known, Flags flags) {
  Invocation result;
  result.command = command;
  const CompilerWord compiler = find_compiler(command.words, known);
  result.driver = compiler.driver;
  result.compiler_word = compiler.index;
  const auto arguments = command.words.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                     compiler.index + 1, command.words.size()));
  result.expanded = {command.folder, {command.words.begin(), arguments}};
  InvocationParser parser(result);
  const auto add_variable = [&](const char* name) {
    // On Windows a probe inherits the variables, so it must not repeat them.
    if (result.driver == Driver::nvcc && flags == Flags::with_environment && !on_windows)
      parser.parse(nvcc_words(environment(name)), 0);
  };
  add_variable("NVCC_PREPEND_FLAGS");
  parser.parse(Words(arguments, command.words.end()), 0);
  add_variable("NVCC_APPEND_FLAGS");
  parser.finish();
  return result;
}

}  // namespace cuda_budget
