// Standard output and standard error.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cuda_budget {

enum class Stream : std::uint8_t { output, error };

/// Writes a message. If the stream refuses it, there is nowhere left to say so.
void print(Stream stream, std::string_view text);
/// Writes a command's result to standard output, and throws if that fails. A reader that has left,
/// such as `head`, is no error.
void print_result(std::string_view text);

/// These write "cuda-budget: <text>" to standard error, the last two with "warning:" or "error:".
void print_notice(std::string_view text);
void print_warning(std::string_view text);
void print_error(std::string_view text);

bool is_terminal(Stream stream);
/// Returns nothing if the stream is no terminal.
std::optional<std::size_t> terminal_columns(Stream stream);
/// Whether the stream is a terminal that can show colour, and `NO_COLOR` is unset.
bool wants_colour(Stream stream);

}  // namespace cuda_budget
