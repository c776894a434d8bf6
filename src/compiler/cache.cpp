#include "compiler/cache.hpp"

#include <zstd.h>

#include <algorithm>
#include <random>

#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

namespace fs = std::filesystem;

/// An entry is named by a short checksum of this text, and holds the text itself to be sure.
std::string key_of(const Probe& probe) {
  const Command command = probe.command("scratch");
  std::string key = formatted("{}\n{}\n{}\n", probe.fingerprint.value_or(""),
                              command.folder.string(), join(command.words, "\n"));
  for (const auto& [name, content] : probe.files)
    key += formatted("{} {}\n", name, digest(content));
  return key;
}

/// Each line has a file's state, a space, and its path.
bool are_unchanged(const std::string& states) {
  return std::ranges::all_of(split(states, '\n'), [](std::string_view line) {
    const std::size_t space = line.find(' ');
    return line.empty() || line.substr(0, space) == file_state(line.substr(space + 1));
  });
}

/// A search preprocesses a hundred versions of a file, and each takes megabytes as plain text.
std::string packed(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) fail("{}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string unpacked(std::string_view frame) {
  std::string bytes(ZSTD_getFrameContentSize(frame.data(), frame.size()), '\0');
  const std::size_t size = ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size());
  if (ZSTD_isError(size) != 0) fail("{}", ZSTD_getErrorName(size));
  return bytes;
}

std::uintmax_t bytes_in(const Path& entry) {
  std::uintmax_t bytes = 0;
  for (const auto& file : fs::recursive_directory_iterator(entry)) {
    if (file.is_regular_file()) bytes += file.file_size();
  }
  return bytes;
}

}  // namespace

std::optional<Captured> restore_from_cache(const Path& cache, const Probe& probe,
                                           const Path& folder) {
  if (!probe.fingerprint) return std::nullopt;
  const std::string key = key_of(probe);
  const Path entry = cache / checksum(key);
  try {
    if (!is_folder(entry) || read_file(entry / "key") != key ||
        !are_unchanged(read_file(entry / "read")))
      return std::nullopt;
    const int code = std::stoi(read_file(entry / "status"));
    for (const Path& file : list_folder(entry / "files"))
      write_atomically(folder / file.filename(), unpacked(read_file(file)));
    return Captured{{code}, read_file(entry / "output")};
  } catch (const std::exception& error) {
    trace("the cache of probes cannot be read: {}", error.what());
    return std::nullopt;
  }
}

void keep_in_cache(const Path& cache, const Probe& probe, const ProbeResult& result,
                   const std::vector<Path>& read) {
  if (!probe.fingerprint) return;
  const std::string key = key_of(probe);
  const Path entry = cache / checksum(key);
  // Readers must never see half an entry, so it is made under another name.
  const Path draft = formatted("{}.{}.tmp", entry.string(), std::random_device{}());
  try {
    make_private_folder(cache);  // It holds preprocessed sources.
    write_atomically(draft / "key", key);
    write_atomically(draft / "output", result.run.output);
    write_atomically(draft / "status", std::to_string(result.run.exit.code));
    std::string states;
    for (const Path& file : read) states += formatted("{} {}\n", file_state(file), file.string());
    write_atomically(draft / "read", states);
    fs::create_directory(draft / "files");
    for (const Path& file : list_folder(result.folder)) {
      if (is_file(file) && !probe.files.contains(file.filename()))
        write_atomically(draft / "files" / file.filename(), packed(read_file(file)));
    }
    fs::remove_all(entry);
    fs::rename(draft, entry);
  } catch (const std::exception& error) {
    trace("the cache of probes cannot be written: {}", error.what());
    std::error_code ignored;
    fs::remove_all(draft, ignored);
  }
}

void trim_cache(const Path& cache, std::uintmax_t most_bytes) {
  try {
    std::vector<std::pair<fs::file_time_type, Path>> entries;
    for (const Path& entry : list_folder(cache))
      entries.emplace_back(fs::last_write_time(entry), entry);
    std::ranges::sort(entries, std::greater{});
    std::uintmax_t bytes = 0;
    for (const auto& [time, entry] : entries) {
      bytes += bytes_in(entry);
      if (bytes > most_bytes) fs::remove_all(entry);
    }
  } catch (const std::exception& error) {
    trace("the cache of probes cannot be trimmed: {}", error.what());
  }
}

}  // namespace cuda_budget
