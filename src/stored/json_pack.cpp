#include "stored/json_pack.hpp"

#include <unordered_map>

#include "stored/json.hpp"
#include "stored/json_tree.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

class Packer final : public Json::json_sax_t {
 public:
  std::string packed() && { return std::move(text_) + "]"; }

  bool null() override { return add("null"); }
  bool boolean(bool value) override { return add(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(text); }
  bool string(string_t& value) override {
    open_.back().values += place_of_string(value);
    return true;
  }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t size) override { return start_array(size); }
  bool key(string_t& name) override {
    open_.back().keys += place_of_string(name);
    return true;
  }
  bool end_object() override { return close(place_of("[-1" + open_.back().keys + "]").substr(1)); }
  bool start_array(std::size_t /*size*/) override {
    open_.emplace_back();
    return true;
  }
  bool end_array() override { return close("-1"); }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    fail("a report is not JSON: {}", error.what());
  }

 private:
  /// Each place in these starts with a comma.
  struct Container {
    std::string keys;
    std::string values;
  };

  const std::string& place_of(std::string value) {
    const auto [entry, is_new] = places_.try_emplace(std::move(value));
    if (is_new) {
      entry->second = "," + std::to_string(places_.size() - 1);
      text_.append(text_.empty() ? "[" : ",").append(entry->first);
    }
    return entry->second;
  }
  const std::string& place_of_string(const std::string& value) {
    const auto [entry, is_new] = strings_.try_emplace(value);
    if (is_new) entry->second = place_of(json_string(value));
    return entry->second;
  }
  bool add(std::string value) {
    open_.back().values += place_of(std::move(value));
    return true;
  }
  bool close(const std::string& head) {
    std::string value = "[" + head + open_.back().values + "]";
    open_.pop_back();
    return add(std::move(value));
  }

  std::string text_;
  std::vector<Container> open_{1};
  std::unordered_map<std::string, std::string> places_;
  std::unordered_map<std::string, std::string> strings_;
};

}  // namespace

std::string packed_json(std::string_view json) {
  Packer packer;
  Json::sax_parse(json, static_cast<Json::json_sax_t*>(&packer));
  return std::move(packer).packed();
}

}  // namespace cuda_budget
