// Turns host instructions into operations, with Capstone.
#pragma once

#include <memory>
#include <unordered_map>

#include "launches/host_image.hpp"
#include "launches/operation.hpp"

struct cs_insn;

namespace cuda_budget {

/// Only one thread at a time may use it.
class Decoder {
 public:
  explicit Decoder(const HostImage& image);
  ~Decoder();
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  [[nodiscard]] const Convention& convention() const;
  /// The result lasts as long as the decoder does.
  const HostInstruction& instruction_at(Address address);

 private:
  const HostImage* image_;
  std::size_t handle_ = 0;
  cs_insn* buffer_ = nullptr;
  std::unordered_map<Address, HostInstruction> decoded_;
};

/// An instruction that these do not know makes all that it may write unknown.
std::vector<Operation> operations_of_x86(const cs_insn& instruction);
std::vector<Operation> operations_of_aarch64(const cs_insn& instruction);
const Convention& x86_convention();
const Convention& aarch64_convention();

}  // namespace cuda_budget
