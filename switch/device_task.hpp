#pragma once

#include <optional>
#include <string>

#include "base/prefetch.hpp"
#include "issuing/examination.hpp"
#include "switch/key_exchange.hpp"

// What links ask of the HSM. A device that is stuck may keep a task long after its message has been
// answered, so a task owns all that it touches.
namespace switching {

struct MacCheck {
  hsm::MacScheme scheme;
  std::string covered;
  hsm::Mac mac;
  hsm::MacVerdict result;
};

/// By itself it only checks a MAC.
class DeviceTask {
 public:
  virtual ~DeviceTask() = default;

  /// The rest is done only for a message whose MAC is right.
  void run(hsm::Session& session);
  /// As LinkWork::warm.
  virtual void warm() const {}

  std::optional<MacCheck> mac;

 private:
  virtual void run_rest(hsm::Session& /*session*/) {}
};

struct Examination : DeviceTask {
  Examination(hsm::Keyring own_keys, const issuing::Evidence& presented)
      : keys(std::move(own_keys)), evidence(presented) {}

  /// Gives the request the verdicts that still stand. False if the device must examine it first.
  /// `examination` is null once the device has failed.
  [[nodiscard]] static bool take_verdicts(Examination* examination, issuing::Tables& tables,
                                          issuing::Request& request, tables::Step& step);
  /// It has made the ARPC of an approval, which is what nearly every chip gets. Returns whether the
  /// device must make another.
  [[nodiscard]] bool change_answer(const hsm::ChipAnswer& due);
  void warm() const override { base::prefetch_to_write(this, sizeof *this); }

  hsm::Keyring keys;
  issuing::Evidence evidence;
  std::optional<issuing::References> references;
  hsm::ChipAnswer answer{true, "00"};
  issuing::Examined result;

 protected:
  void run_rest(hsm::Session& session) override;
};

struct KeyChangeTask final : DeviceTask {
  explicit KeyChangeTask(KeyChange asked) : change(std::move(asked)) {}

  KeyChange change;
  bool is_ready = false;  ///< Until a step has looked for its first copy, only the MAC is checked.
  std::optional<base::Result<ChangedKey>> result;

 private:
  void run_rest(hsm::Session& session) override {
    if (is_ready) result = change_key(session, change);
  }
};

/// Makes the MAC of a reply.
struct Signing final : DeviceTask {
  hsm::MacScheme scheme;
  hsm::VersionNumber key_version = 0;
  std::string bytes;  ///< The reply, with room for its MAC.
  std::size_t covered = 0;
  base::Result<hsm::Mac> result;

 private:
  void run_rest(hsm::Session& session) override;
};

}  // namespace switching
