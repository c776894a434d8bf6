#include "experiment/overlay.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "compiler/kernel_commands.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

namespace fs = std::filesystem;

std::string root_in(const Path& scratch) { return scratch / "overlay"; }

/// Returns the text with each `#include` of an absolute path led into the overlay.
std::string with_includes_under(const std::string& root, std::string text) {
  for (auto at = text.find("include"); at != std::string::npos; at = text.find("include", at + 1)) {
    const auto open = text.find_first_not_of(" \t", at + std::string_view("include").size());
    if (open != std::string::npos &&
        (text.compare(open, 2, "\"/") == 0 || text.compare(open, 2, "</") == 0)) {
      text.insert(open + 1, root);
    }
  }
  return text;
}

class Layout {
 public:
  Layout(Overlay overlay, const Path& folder)
      : overlay_(std::move(overlay)), folder_(real_path(resolve(folder))) {
    open(folder_);
    for (const auto& [file, text] : overlay_.changed) open(file.parent_path());
    // GCC follows a link to a system header, and looks beside the target for what that includes.
    // So if a system header is changed, the others are copied.
    const bool copies = std::ranges::any_of(overlay_.included, [&](const IncludedFile& file) {
      return file.is_system && overlay_.changed.contains(real_path(folder_ / file.path));
    });
    for (const IncludedFile& file : overlay_.included) {
      if (file.is_system && !copies) continue;
      const Path real = real_path(folder_ / file.path);
      open((folder_ / file.path).parent_path());
      open(real.parent_path());
      (file.is_system ? copied_ : sources_).insert(real);
    }
  }

  [[nodiscard]] Command led_into(const std::string& root, Command command) const {
    std::string& program = command.words.front();
    if (contains(program, "/")) program = folder_ / program;
    for (std::size_t i = 1; i < command.words.size(); ++i)
      command.words[i] = word_under(root, command.words[i]);
    command.folder = root + folder_.string();
    return command;
  }

  void make(const std::string& root) const {
    FileTexts written = overlay_.changed;
    for (const Path& file : copied_) written.try_emplace(file, read_file(file));
    for (const Path& file : sources_) {
      const std::string text = read_file(file);
      if (with_includes_under(root, text) != text) written.try_emplace(file, text);
    }
    for (const Path& folder : open_folders_) {
      fs::create_directories(Path(root + folder.string()));
      for (const Path& entry : list_folder(folder)) {
        if (open_folders_.contains(entry) || written.contains(entry)) continue;
        // A link of the user's must not lead out of the overlay.
        const Path real = real_path(entry);
        fs::create_symlink(real == entry ? entry : Path(root + real.string()),
                           Path(root + entry.string()));
      }
    }
    for (const auto& [file, text] : written) {
      if (text) write_atomically(root + file.string(), with_includes_under(root, *text));
    }
  }

  /// Takes the overlay's name out of the preprocessed text, or discards a text that went around it.
  void restore_names(const ProbeResult& result) const {
    const auto text = result.file(kernel_probe_output);
    if (!text) return;
    const Path output = result.folder / kernel_probe_output;
    for (const IncludedFile& file : included_files(*text)) {
      if (!overlay_.changed.contains(real_path(result.command.folder / file.path))) continue;
      trace("an experiment is not run: {} was read from outside the overlay", file.path);
      remove_file(output);
      return;
    }
    const std::string root = root_in(result.folder);
    write_atomically(output,
                     replace_all(replace_all(*text, real_path(root).string(), ""), root, ""));
  }

 private:
  /// `..` and links can make each step of the path lead to another part of the tree.
  void open(Path spelled) {
    for (; spelled_.insert(spelled).second; spelled = spelled.parent_path()) {
      Path real = real_path(spelled);
      while (open_folders_.insert(real).second) real = real.parent_path();
    }
  }

  [[nodiscard]] bool shows(const Path& path) const {
    const Path real = real_path(path);
    return open_folders_.contains(real) || overlay_.changed.contains(real) ||
           (is_file(real) && open_folders_.contains(real.parent_path()));
  }

  /// A word can hold several paths, as in `-I/a,/b` and `-DCONFIG="/a/b.h"`.
  [[nodiscard]] std::string word_under(const std::string& root, std::string_view word) const {
    constexpr auto before_a_path = std::to_array<std::string_view>(
        {"", "-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"});
    std::string result;
    while (!word.empty()) {
      const std::size_t end = std::min(word.find_first_of("=,\"<>\\"), word.size());
      const std::size_t slash = word.find('/');
      std::size_t done = 0;
      if (slash < end && is_among(word.substr(0, slash), before_a_path) &&
          (shows(word.substr(slash)) || shows(word.substr(slash, end - slash)))) {
        result.append(word.substr(0, slash)).append(root);
        done = slash;
      }
      result.append(word.substr(done, end + 1 - done));
      word.remove_prefix(std::min(end + 1, word.size()));
    }
    return result;
  }

  Overlay overlay_;
  Path folder_;
  std::set<Path> spelled_;
  std::set<Path> open_folders_;  ///< They are real folders in the overlay.
  std::set<Path> sources_;
  std::set<Path> copied_;
};

Probe led_into(const std::shared_ptr<const Layout>& layout, const Overlay& overlay,
               const Probe& plain) {
  Probe probe = plain;
  probe.command = [layout, command = plain.command](const Path& scratch) {
    return layout->led_into(root_in(scratch), command(scratch));
  };
  probe.prepare = [layout](const Path& scratch) { layout->make(root_in(scratch)); };
  for (const auto& [file, text] : overlay.changed) {
    if (probe.fingerprint)
      *probe.fingerprint += formatted("\n{} {}", file.string(), text ? digest(*text) : "removed");
  }
  return probe;
}

}  // namespace

Probe preprocessing_in(const Overlay& overlay, const Probe& preprocessing) {
  if (overlay.changed.empty()) return preprocessing;
  const auto layout = std::make_shared<const Layout>(overlay, preprocessing.command({}).folder);
  Probe probe = led_into(layout, overlay, preprocessing);
  probe.finish = [layout, finish = preprocessing.finish](const ProbeResult& result) {
    layout->restore_names(result);
    return finish(result);
  };
  return probe;
}

Probe compile_in(const Overlay& overlay, const Probe& compile, const Toolchain& toolchain) {
  if (overlay.changed.empty()) return compile;
  Probe probe = led_into(std::make_shared<const Layout>(overlay, compile.command({}).folder),
                         overlay, compile);
  probe.command = [command = probe.command, &toolchain](const Path& scratch) {
    Command whole = command(scratch);
    whole.words.push_back(
        formatted("{}-fmacro-prefix-map={}=", toolchain.to_preprocessor, root_in(scratch)));
    return whole;
  };
  return probe;
}

}  // namespace cuda_budget
