// Measures the files of a folder or a package, whatever has built them.
#pragma once

#include "measure/collector.hpp"
#include "measure/measure.hpp"

namespace cuda_budget {

ModuleCollector measure_folder_files(const Context& context, const FolderFiles& request);

}  // namespace cuda_budget
