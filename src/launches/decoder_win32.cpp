// The program for Windows is built without Capstone, so it reads no launches.
#include "launches/decoder.hpp"
#include "support/error.hpp"

namespace cuda_budget {

Decoder::Decoder(const HostImage& image) : image_(&image) { fail("this build has no Capstone"); }
Decoder::~Decoder() = default;

const Convention& Decoder::convention() const {
  static const Convention none;
  return none;
}

const HostInstruction& Decoder::instruction_at(Address address) { return decoded_[address]; }

}  // namespace cuda_budget
