// For a pull request comment or a job summary.
#pragma once

#include <string>

#include "render/repository.hpp"

namespace cuda_budget {

/// The verdict and the findings.
std::string findings_markdown(const Report& report, std::size_t most,
                              const Repository& repository = {}, const Words& inputs = {});
std::string sections_markdown(const Sections& sections);

/// Cuts the text after a whole line, and says so, if it would not fit in a comment on GitHub. That
/// limit of 65,536 characters is also well within a job summary's.
std::string fitted_markdown(std::string text);

}  // namespace cuda_budget
