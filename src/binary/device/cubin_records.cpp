// The `.nv.info` sections are runs of records: u8 format, u8 id, u16 x. In format 4, x bytes of
// payload follow; in the others x is the value. Their order varies, some repeat, and each toolkit
// adds ids, so unknown ones are skipped. The meanings were matched against `cuobjdump -elf`.
#include "binary/device/cubin_records.hpp"

#include <algorithm>

#include "binary/bytes.hpp"

namespace cuda_budget {
namespace {

enum class RecordId : std::uint8_t {
  max_threads = 0x05,
  required_threads = 0x10,
  frame_size = 0x11,
  min_stack = 0x12,
  argument = 0x17,
  argument_bytes = 0x19,
  register_cap = 0x1b,
  registers = 0x2f,
  cluster_size = 0x3d,
  large_argument = 0x45,  // replaces `argument` in kernels with over 4 KiB of them
  barriers = 0x4c,
  tensor_share = 0x4a,
  annotations = 0x55,
  sets_registers = 0x54,
};

struct InfoRecord {
  RecordId id;
  std::uint16_t value;
  std::string_view payload;

  [[nodiscard]] std::uint32_t word(std::size_t index) const {
    return load<std::uint32_t>(payload, index * 4, "a cubin record's field");
  }
  [[nodiscard]] Size block_size() const {
    Size threads = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) threads *= std::clamp<Size>(word(axis), 1, 4096);
    return threads;
  }
};

template <class Visit>
void for_each_record(std::string_view section, Visit visit) {
  constexpr std::string_view what = "a cubin record";
  while (!section.empty()) {
    const auto format = load<std::uint8_t>(section, 0, what);
    const auto value = load<std::uint16_t>(section, 2, what);
    if (format < 1 || format > 4) fail("a cubin record has the unknown format {}", format);
    const InfoRecord record{static_cast<RecordId>(load<std::uint8_t>(section, 1, what)), value,
                            slice(section, 4, format == 4 ? value : 0, what)};
    visit(record);
    section.remove_prefix(4 + record.payload.size());
  }
}

}  // namespace

void read_module_records(std::string_view section,
                         const std::function<Function*(std::uint32_t)>& function_of) {
  for_each_record(section, [&](const InfoRecord& record) {
    if (record.id != RecordId::registers && record.id != RecordId::frame_size &&
        record.id != RecordId::min_stack) {
      return;
    }
    Function* function = function_of(record.word(0));
    if (function == nullptr) return;
    const std::uint32_t value = record.word(1);
    if (record.id == RecordId::registers) {
      function->registers = value;
    } else if (record.id == RecordId::frame_size) {
      function->frame = value;
    } else if (value == 0xffffffff) {
      function->stack_unbounded = true;
    } else {
      function->stack = value;
    }
  });
}

void read_function_records(std::string_view section, Function& function,
                           std::vector<std::uint32_t>& spill_marks) {
  constexpr std::uint32_t spill_annotation = 1;
  for_each_record(section, [&](const InfoRecord& record) {
    switch (record.id) {
      case RecordId::max_threads:
        function.launch_bound = record.block_size();
        break;
      case RecordId::required_threads:
        function.required_threads = record.block_size();
        break;
      case RecordId::cluster_size:
        function.cluster = {record.word(0), record.word(1), record.word(2)};
        break;
      case RecordId::tensor_share:
        function.tensor_share = record.value & 0xffU;
        break;
      case RecordId::sets_registers:
        function.sets_registers = true;
        break;
      case RecordId::argument_bytes:
        function.params = record.value;
        break;
      case RecordId::register_cap:
        if (record.value < hardware::registers_per_thread) function.register_cap = record.value;
        break;
      case RecordId::barriers:
        function.barriers = record.value & 0xffU;
        break;
      case RecordId::argument:
        function.arguments.push_back({record.word(1) >> 16U, record.word(2) >> 18U});
        break;
      case RecordId::large_argument:
        function.arguments.push_back({record.word(1) >> 16U, record.word(2) & 0xffffU});
        break;
      case RecordId::annotations:  // Pairs of a kind and an instruction's offset.
        for (std::size_t i = 0; (i + 2) * 4 <= record.payload.size(); i += 2) {
          if (record.word(i) == spill_annotation) spill_marks.push_back(record.word(i + 1));
        }
        break;
      case RecordId::frame_size:
      case RecordId::min_stack:
      case RecordId::registers:
        break;  // These are in the module's section.
    }
  });
  std::ranges::sort(function.arguments, {}, &Argument::offset);
}

}  // namespace cuda_budget
