#include "measure/shared_libraries.hpp"

#include <algorithm>
#include <set>

#include "binary/host/host_object.hpp"
#include "compiler/toolkit.hpp"
#include "measure/built_files.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

Words names_that_it_loads(const Path& file) {
  try {
    return needed_libraries(MappedFile(file).bytes());
  } catch (const Error& error) {
    trace("only its command tells what {} loads: {}", file.string(), error.what());
    return {};
  }
}

/// The command names most. The file itself names those that the linker found by searching.
std::vector<const Build::SharedLibrary*> libraries_linked_by(const Build& build, const Path& file) {
  std::vector<const Build::SharedLibrary*> found;
  std::vector<Path> prebuilt;
  if (const auto link = build.link_of(file); link && link->record.command) {
    for (const Path& input : link_inputs(build.parse(*link->record.command))) {
      if (!is_shared_library(input)) continue;
      if (const auto* library = build.shared_library_at(input)) {
        found.push_back(library);
      } else {
        prebuilt.push_back(input);
      }
    }
  }
  for (const std::string& name : names_that_it_loads(file)) {
    const bool is_prebuilt = std::ranges::any_of(prebuilt, [&](const Path& input) {
      return real_path(input.parent_path() / name) == real_path(input);
    });
    if (const auto* library = is_prebuilt ? nullptr : build.shared_library_called(name)) {
      found.push_back(library);
    } else {
      trace("{} is passed over: it is a shared library that this project does not build", name);
    }
  }
  return found;
}

}  // namespace

ModuleCollector measure_shared_libraries(const Context& context, const Path& file) {
  ModuleCollector collector;
  std::vector<Path> reached{file};
  std::set<Path> seen{file};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const Build::SharedLibrary* library :
         libraries_linked_by(context.build, Path(reached[i]))) {
      if (!seen.insert(library->file).second) continue;
      ModuleCollector own = measure_linked_file(context, library->file);
      // What a library leaves unlinked counts in the link that takes it.
      std::erase_if(own.modules, [](const CollectedModule& measured) {
        return measured.module.kind == ModuleKind::unlinked;
      });
      own.provenance.linked_inputs.clear();
      own.provenance.shared_libraries = {library->file};
      collector.absorb(std::move(own), library->target);
      reached.push_back(library->file);
    }
  }
  return collector;
}

}  // namespace cuda_budget
