#include "launches/decoder.hpp"

#include <array>
#include <mutex>

#include <capstone/capstone.h>

#include "support/error.hpp"

namespace cuda_budget {

Decoder::Decoder(const HostImage& image) : image_(&image) {
  // Capstone fills some of its tables on first use, with no lock.
  static std::mutex first_use;
  const std::scoped_lock lock(first_use);
  const bool is_x86 = image.processor() == Processor::x86_64;
  if (cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM, &handle_) !=
      CS_ERR_OK)
    fail("this build of Capstone cannot read the host's processor");
  cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
  buffer_ = cs_malloc(handle_);
  const std::array<std::uint8_t, 4> sample{0x01, 0xc0, 0x00, 0x11};
  const std::uint8_t* code = sample.data();
  std::size_t size = sample.size();
  Address address = 0;
  cs_disasm_iter(handle_, &code, &size, &address, buffer_);
}

Decoder::~Decoder() {
  cs_free(buffer_, 1);
  cs_close(&handle_);
}

const Convention& Decoder::convention() const {
  return image_->processor() == Processor::x86_64 ? x86_convention() : aarch64_convention();
}

const HostInstruction& Decoder::instruction_at(Address address) {
  const auto [known, is_new] = decoded_.try_emplace(address);
  if (!is_new) return known->second;
  const std::string_view bytes = image_->code_at(address);
  const auto* code = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::size_t size = bytes.size();
  if (size > 0 && cs_disasm_iter(handle_, &code, &size, &address, buffer_)) {
    known->second = {buffer_->size, image_->processor() == Processor::x86_64
                                        ? operations_of_x86(*buffer_)
                                        : operations_of_aarch64(*buffer_)};
  }
  return known->second;
}

}  // namespace cuda_budget
