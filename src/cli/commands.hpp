// The commands of cuda-budget. Each returns its exit status, and throws on unreadable input.
#pragma once

#include <string>

#include "cli/request.hpp"

namespace cuda_budget {

constexpr int exit_ok = 0;
constexpr int exit_violation = 1;
constexpr int exit_bad_input = 2;

int run_report(Request request);
/// Each call holds keywords and values, as for cuda_budget(). There are none if no limit was given.
int run_check(const Request& request, const std::vector<Words>& calls);
int run_exec(Request request, const std::vector<Words>& calls, const Words& command);
/// Which fixes `fix` writes to the files, besides those that keep results the same at no price.
struct Applying {
  bool applies = false;
  Words allowed;  ///< Any of `assumes`, `changes-results` and `trade`.
};
int run_fix(Request request, const std::vector<Words>& calls, const Applying& applying);
int run_blame(Request request, const std::vector<Words>& calls);

int run_suggest(const Request& request);
int run_why(const Request& request, const std::string& name);
int run_size(Request request);
int run_diff(const Request& request);

}  // namespace cuda_budget
