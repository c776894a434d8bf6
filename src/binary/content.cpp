#include "binary/content.hpp"

#include <algorithm>

#include "binary/device/fatbin.hpp"
#include "binary/device/offload.hpp"
#include "binary/device/ptx.hpp"
#include "binary/host/clang_object.hpp"
#include "binary/host/host_file.hpp"
#include "binary/host/host_object.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

bool is_precompiled_header(std::string_view bytes) {
  return bytes.starts_with("gpch") || bytes.starts_with("CPCH");  // GCC's, and Clang's.
}

bool is_bitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xC0\xDE") || bytes.starts_with("\xDE\xC0\x17\x0B");
}

/// OptiX IR comes in the container of NVIDIA's compiler library.
bool is_nvvm_container(std::string_view bytes) { return bytes.starts_with("\xED\x43\x4E\x7F"); }

/// CuPy's cache puts the SHA-1 of the code before it, in hexadecimal.
std::string_view without_cupy_hash(std::string_view bytes) {
  constexpr std::size_t digits = 40;
  if (bytes.size() <= digits ||
      bytes.substr(0, digits).find_first_not_of("0123456789abcdef") != std::string_view::npos)
    return bytes;
  const std::string_view code = bytes.substr(digits);
  return is_cubin(code) || is_ptx(code) ? code : bytes;
}

/// A file that is named as an object is one that has been damaged, whatever is left of it.
bool is_plain_text(const DeviceObject& object) {
  const Path ending = Path(object.member.value_or(object.path.string())).extension();
  return ending != ".o" && ending != ".obj" && std::ranges::all_of(object.bytes, [](char c) {
           return (static_cast<unsigned char>(c) >= ' ' && c != '\x7F') || (c >= '\t' && c <= '\r');
         });
}

Content read_content(DeviceObject& object) {
  const std::string_view bytes = without_cupy_hash(object.bytes);
  if (is_cubin(bytes)) {
    object.code.push_back({bytes, ElfFile(bytes).relocatable(), {}});
  } else if (is_host_file(bytes)) {
    read_host_object(object);
    if (object.code.empty()) {
      return registers_device_code(bytes) ? Content::hidden_code : Content::host_code;
    }
  } else if (coff_kind(bytes) == CoffKind::import_member) {
    return Content::host_code;
  } else if (coff_kind(bytes) == CoffKind::opaque_object) {
    return Content::hidden_code;
  } else if (is_fatbin(bytes)) {
    for (const auto fatbin : split_fatbins(bytes)) object.code.push_back({fatbin, false, {}});
  } else if (is_offload_binary(bytes)) {
    object.code = code_of_offload_section(bytes, false);
  } else if (is_ptx(bytes)) {
    object.code.push_back({bytes, false, {}});
  } else if (is_bitcode(bytes)) {
    return names_a_registration(bytes) ? Content::hidden_code : Content::host_bitcode;
  } else if (is_precompiled_header(bytes)) {
    return Content::precompiled_header;
  } else if (is_nvvm_container(bytes)) {
    return Content::driver_code;
  } else {
    if (is_plain_text(object)) return Content::text;
    throw Error(why_not_device_code(bytes));
  }
  return Content::device_code;
}

}  // namespace

std::string why_not_device_code(std::string_view bytes) {
  return bytes.empty() ? "the file is empty"
                       : "not an object, archive, library, executable, cubin, fatbin or PTX file";
}

void find_content(DeviceObject& object) {
  try {
    object.content = read_content(object);
  } catch (const Error& error) {
    object.content = Content::unreadable;
    object.problem = error.what();
    object.code.clear();
  }
  if (coff_kind(object.bytes) == CoffKind::opaque_object) {
    object.problem =
        "it is in the private format that Microsoft's compiler writes under /GL, which may hide "
        "device code until the link. Measure the program or DLL that takes it";
  } else if (object.content == Content::hidden_code) {
    object.problem =
        "it registers device code that is in none of its sections. Host link-time optimisation "
        "(-flto) hides the code until the link, so measure the program or shared library that "
        "takes it";
  } else if (object.content == Content::driver_code) {
    object.problem =
        "it is NVVM IR, which becomes machine code only at run time, in OptiX or in an LTO link";
  }
}

std::string_view describe(Content content) {
  // clang-format off
  switch (content) {
    case Content::device_code: return "device code";
    case Content::host_code: return "host code";
    case Content::precompiled_header: return "a precompiled header";
    case Content::host_bitcode: return "host bitcode";
    case Content::text: return "text";
    case Content::hidden_code: return "hidden device code";
    case Content::driver_code: return "NVVM IR";
    case Content::unreadable: return "unreadable";
  }
  // clang-format on
  return {};
}

}  // namespace cuda_budget
