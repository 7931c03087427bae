#pragma once

#include "admin-api/router.hpp"
#include "issuing/program.hpp"

// A program's settings, as the API shows and takes them.
namespace admin_api {

[[nodiscard]] JsonObject program_json(const Context& context, const issuing::Program& program);

struct NamedKey {
  const char* field = "";
  hsm::KeyName name;
  hsm::KeyUsage usage{};
};

/// The settings that a request gave.
class ProgramPatch {
 public:
  explicit ProgramPatch(const Field& body);

  [[nodiscard]] issuing::Program over(issuing::Program program) const;
  [[nodiscard]] const std::vector<NamedKey>& keys() const { return keys_; }
  /// One of its fields that needs the permission manage_keys, if any does.
  [[nodiscard]] std::string_view guarded_field() const { return guarded_field_; }

 private:
  void read_issuance(const Field& body);
  void read_security(const Field& body);
  void read_pins(const Field& body);
  void read_holds(const Field& holds);
  void read_provisioning(const Field& given);

  // `path` is the pointers to members that lead from a Program to the setting.
  template <class Value, class... Members>
  void set(Value value, Members... path);
  template <class... Members>
  void number(const Field& field, int least, int most, Members... path);
  template <class... Members>
  void flag(const Field& field, Members... path);
  template <class... Members>
  void key(const Field& body, const char* field, hsm::KeyUsage usage, Members... path);

  std::vector<std::function<void(issuing::Program&)>> edits_;
  std::vector<NamedKey> keys_;
  std::string_view guarded_field_;
};

}  // namespace admin_api
