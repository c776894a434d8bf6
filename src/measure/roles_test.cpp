#include "measure/roles.hpp"

#include "measure/loader.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

std::multiset<UnitRole> roles_in(const std::string& name, bool stripped = false) {
  const Build build({});
  const std::vector<DeviceObject> objects = open_device_file(sample_binary(name));
  const LinkUnits inputs = load_relocatable(build, objects);
  std::multiset<UnitRole> roles;
  for (const DeviceCode& code : objects.at(0).code) {
    Unit unit = load_unit(build, objects[0], code).unit;
    if (stripped) {
      unit.origin.source.reset();
      std::erase_if(unit.images, [](const Image& image) { return image.code == Code::ptx; });
    }
    roles.insert(role_of(objects[0], code, unit, inputs.units()));
  }
  return roles;
}

TEST(Roles, OfObjects) {
  EXPECT_EQ(roles_in("whole.o"), std::multiset{UnitRole::whole_program});
  EXPECT_EQ(roles_in("caller.o"), std::multiset{UnitRole::link_input});
  EXPECT_EQ(roles_in("lto.o"), std::multiset{UnitRole::link_input});
  EXPECT_EQ(roles_in("link.o"), std::multiset{UnitRole::link_result});
}

TEST(Roles, AnUnmarkedLinkResultIsToldFromAWholeProgramEvenWithoutSourceOrPtx) {
  const std::multiset expected{UnitRole::whole_program, UnitRole::link_input, UnitRole::link_input,
                               UnitRole::link_result};
  EXPECT_EQ(roles_in("libcuda12.so"), expected);
  EXPECT_EQ(roles_in("libcuda12.so", true), expected);
}

}  // namespace

}  // namespace cuda_budget
