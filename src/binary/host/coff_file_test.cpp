#include "binary/host/coff_file.hpp"

#include "binary/content.hpp"
#include "binary/host/host_object.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

std::string windows_sample(const std::string& name) {
  return read_file(sample_binary("windows/" + name));
}

/// Returns each piece of device code in the files, with a mark on those that await a link.
Words code_in_samples(const Words& names) {
  Words all;
  for (const std::string& name : names) {
    for (const DeviceObject& object : open_device_file(sample_binary(name))) {
      for (const DeviceCode& code : object.code) {
        all.push_back((code.relocatable ? "rdc " : "") + std::string(code.bytes));
      }
    }
  }
  std::ranges::sort(all);
  return all;
}

DeviceObject object_of(const std::string& bytes) {
  DeviceObject object;
  object.bytes = bytes;
  find_content(object);
  return object;
}

TEST(CoffFile, EachContainerHoldsTheCodeOfItsElfTwin) {
  const std::map<std::string, Words> twins = {
      {"whole.obj", {"whole.o"}},
      {"whole-big.obj", {"whole.o"}},
      {"caller.obj", {"caller.o"}},
      {"clang-caller.obj", {"clang-caller.o"}},
      {"parts.lib", {"libparts.a"}},
      {"whole.exe", {"whole.o"}},
      {"linked.dll", {"whole.o", "caller.o", "callee.o", "link.o"}},
      {"embedded.obj", {"zstd.fatbin"}},
      {"embedded.dll", {"zstd.fatbin"}}};
  for (const auto& [name, twin] : twins) {
    EXPECT_EQ(code_in_samples({"windows/" + name}).size(), twin.size()) << name;
    EXPECT_TRUE(code_in_samples({"windows/" + name}) == code_in_samples(twin)) << name;
  }
}

TEST(CoffFile, NamesComeFromSymbolsOrFromTheObjectsName) {
  const auto first = [](const std::string& name) {
    return open_device_file(sample_binary("windows/" + name)).at(0);
  };
  for (const char* name : {"whole.obj", "whole-big.obj", "whole.exe", "nameless.lib"}) {
    EXPECT_EQ(first(name).code.at(0).source, Location{"whole.cu"}) << name;
  }
  EXPECT_EQ(first("nameless.lib").member, "x64/Release/whole.cu.obj");
  EXPECT_EQ(first("embedded.obj").code.at(0).embedded_as, "gpu::image");
  EXPECT_EQ(first("embedded.dll").code.at(0).embedded_as, ".rdata");
  std::vector<std::optional<Location>> sources;
  const DeviceObject dll = first("linked.dll");
  for (const DeviceCode& code : dll.code) sources.push_back(code.source);
  EXPECT_EQ(std::ranges::count(sources, Location{"caller.cu"}), 1);
  EXPECT_EQ(std::ranges::count(sources, Location{"callee.cu"}), 1);
  EXPECT_EQ(std::ranges::count(sources, std::optional<Location>{}), 2);
  EXPECT_EQ(dll.linked_module_ids.size(), 2U);
}

TEST(CoffFile, HostCodeAndImportLibrariesHoldNothing) {
  for (const char* name : {"windows/host.obj", "windows/linked.lib"}) {
    const auto objects = open_device_file(sample_binary(name));
    ASSERT_FALSE(objects.empty());
    for (const DeviceObject& object : objects) EXPECT_EQ(object.content, Content::host_code);
  }
  const std::string host = windows_sample("host.obj");
  EXPECT_EQ(read_host_symbols(host).exported, std::vector<std::string_view>{"?host_only@@YAHXZ"});
}

TEST(CoffFile, AProgramNamesItsDlls) {
  EXPECT_EQ(needed_libraries(windows_sample("whole.exe")), Words{"linked.dll"});
  EXPECT_EQ(needed_libraries(windows_sample("linked.dll")), Words{});
}

TEST(CoffFile, AnObjectInAPrivateFormatIsAGap) {
  std::string bytes = windows_sample("whole-big.obj");
  bytes[12] ^= 1;  // The GUID that names the format.
  EXPECT_EQ(object_of(bytes).content, Content::hidden_code);
  EXPECT_TRUE(contains(object_of(bytes).problem, "/GL"));
}

TEST(CoffFile, CutShortItIsNeverTakenForHostCode) {
  for (const char* name : {"caller.obj", "whole-big.obj", "whole.exe", "linked.dll"}) {
    const std::string bytes = windows_sample(name);
    for (std::size_t size = 8; size < bytes.size(); size += 37) {
      EXPECT_EQ(object_of(bytes.substr(0, size)).content, Content::unreadable) << name << size;
    }
  }
}

}  // namespace

}  // namespace cuda_budget
