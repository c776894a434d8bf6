#include "render/repository.hpp"

#include <algorithm>

#include "stored/spelling.hpp"

namespace cuda_budget {

Sections relocated(Sections sections, const Repository& repository) {
  for (Section& section : sections) {
    for (Note& note : section.notes) {
      if (note.at) note.at = repository.locate(*note.at);
    }
    for (Words& row : section.table.rows) {
      for (std::size_t i = 0; i < std::min(row.size(), section.table.columns.size()); ++i) {
        if (section.table.columns[i].kind == Table::Kind::location && !row[i].empty())
          row[i] = to_text(repository.locate(parse_location(row[i])));
      }
    }
  }
  return sections;
}

}  // namespace cuda_budget
