// Reads a Git repository through the `git` program. Nothing here writes to the work tree or the
// index. Each function throws an Error with Git's own message if Git fails.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// Returns the commit that is checked out around `folder`, or "" if that is not plain to see. It
/// reads Git's files and runs no program, since every passing build asks.
std::string checked_out_commit(const Path& folder);

/// A partial clone fetches the old versions of files when they are first read.
enum class Network : std::uint8_t { refused, allowed };

class Git {
 public:
  Git(Path top, Network network) : top_(std::move(top)), network_(network) {}

  [[nodiscard]] const Path& top() const { return top_; }
  [[nodiscard]] Git of_submodule(const Path& folder) const { return {folder, network_}; }

  /// Returns what the command prints.
  [[nodiscard]] std::string ask(const Words& arguments, const std::string& input = {}) const;
  /// Returns the pieces of that, without the empty ones.
  [[nodiscard]] Words list(const Words& arguments, char separator = '\n') const;

  [[nodiscard]] std::optional<std::string> commit_named(const std::string& revision) const;
  [[nodiscard]] Words parents_of(const std::string& commit) const;
  [[nodiscard]] std::optional<std::string> common_ancestor(const std::string& one,
                                                           const std::string& other) const;
  [[nodiscard]] std::string subject_of(const std::string& commit) const;
  [[nodiscard]] bool is_shallow() const;
  /// Returns a line of descent from `first` to `last`, both included, that keeps to first parents
  /// where it can. With no `first`, it starts at the oldest commit.
  [[nodiscard]] Words line_between(const std::string& first, const std::string& last) const;
  /// Returns the contents of the blobs, in their order.
  [[nodiscard]] Words contents_of(const Words& blobs) const;

 private:
  Path top_;
  Network network_;
};

}  // namespace cuda_budget
