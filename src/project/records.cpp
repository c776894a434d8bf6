#include "project/records.hpp"

#include <algorithm>

#include "stored/json.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {

Path record_path(const Path& object) { return object.string() + ".budget.json"; }

std::string hash_of(std::string_view bytes) {
  return formatted("crc32:{}:{}", checksum(bytes), bytes.size());
}

std::optional<Record> read_record(const Path& object, std::string_view object_bytes) {
  if (!is_file(record_path(object))) return std::nullopt;
  try {
    Record record =
        parse_record_header(MappedFile(record_path(object)).bytes(), record_path(object).string());
    if (record.hash == hash_of(object_bytes)) return record;
    trace("{} is passed over: it is of another build of the object", record_path(object).string());
  } catch (const Error& error) {
    trace("a record is passed over: {}", error.what());
  }
  return std::nullopt;
}

std::optional<Path> source_of(const Invocation& compile, const Path& object) {
  if (compile.sources.size() == 1) return compile.sources.front();
  const auto found = std::ranges::find(compile.sources, object.stem(),
                                       [](const Path& source) { return source.stem(); });
  return found == compile.sources.end() || compile.phase != Phase::compile ? std::nullopt
                                                                           : std::optional(*found);
}

}  // namespace cuda_budget
