// What is kept of one compile or link.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/toolchain_log.hpp"
#include "os/command.hpp"

namespace cuda_budget {

/// `<object>.budget.json`, and the like for a link.
struct Record {
  std::optional<Location> source;
  std::string object;
  std::string hash;
  std::string seal;  ///< It shows that this user's launcher made the object. See project/trust.hpp.
  Toolkit toolkit;
  std::optional<std::string> note;
  std::optional<Command> command;
  ToolchainLog log;
  std::vector<Module> modules;
};

}  // namespace cuda_budget
