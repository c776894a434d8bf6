// Edits that move data to another memory space.
#include "edits/candidate.hpp"

namespace cuda_budget {

CodeChanges shared_spilling(const EditScope& scope) {
  for (const auto& [file, function] : scope.functions()) {
    if (!file->has({function->start, function->name}, {"__global__"})) continue;
    const std::size_t brace = function->body.begin;
    const auto indentation = file->indentation_of(brace + 1);
    const std::string gap = indentation ? formatted("{}{}", file->line_end(), *indentation) : " ";
    const Edit edit = file->replacement(
        {brace, brace + 1}, "{" + gap + R"(asm volatile(".pragma \"enable_smem_spilling\";");)");
    return {{"the pragma enable_smem_spilling", "", {edit}}};
  }
  return {};
}

CodeChange out_of_constant_memory(const std::vector<const Outline*>& files, const std::string& name,
                                  const Location& declared_at) {
  CodeChange change{"__device__ in place of __constant__ for", name};
  bool has_definition = false;
  for (const Outline* file : files) {
    const TokenRange all{0, file->size()};
    for (std::size_t i = file->find(all, {"__constant__"}); i < all.end;
         i = file->find({i + 1, all.end}, {"__constant__"})) {
      const TokenRange head{file->statements_at(file->place_of(i).line.value_or(0)).begin,
                            file->find({i, all.end}, {"=", ";", "{"})};
      const std::size_t named = file->find({i, head.end}, {name});
      const bool defines = file->place_of(named) == declared_at;
      if (named == head.end || !(defines || file->has(head, {"extern"}))) continue;
      has_definition |= defines;
      const bool says_device = file->at(i - 1) == "__device__" || file->at(i + 1) == "__device__";
      change.edits.push_back(
          says_device ? Edit{file->file(), file->offset_of(i), file->offset_of(i + 1), ""}
                      : file->replacement({i, i + 1}, "__device__"));
    }
  }
  if (!has_definition) change.edits.clear();
  return change;
}

}  // namespace cuda_budget
