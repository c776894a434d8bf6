// The record beside each object. It keeps what the object cannot tell: the command and ptxas's log.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/invocation.hpp"
#include "stored/record.hpp"

namespace cuda_budget {

Path record_path(const Path& object);
/// Returns "crc32:<8 hex digits>:<size>".
std::string hash_of(std::string_view bytes);

/// Returns the record without its modules. There is none if the record is missing or damaged, or
/// was made of other bytes than `object_bytes`.
std::optional<Record> read_record(const Path& object, std::string_view object_bytes);

/// Returns the source that `compile` turns into `object`.
std::optional<Path> source_of(const Invocation& compile, const Path& object);

}  // namespace cuda_budget
