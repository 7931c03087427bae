#include "switch/device_task.hpp"

namespace switching {

void DeviceTask::run(hsm::Session& session) {
  if (mac && mac->result.verdict == hsm::Verdict::none) {
    mac->result = session.verify_mac(mac->scheme, mac->covered, mac->mac.view());
    ::explicit_bzero(mac->covered.data(), mac->covered.size());  // It has the track and the PIN.
  }
  if (!mac || mac->result.verdict == hsm::Verdict::passed) run_rest(session);
}

void Examination::run_rest(hsm::Session& session) {
  if (references) result = issuing::examine(session, keys, evidence, *references, answer);
}

void Signing::run_rest(hsm::Session& session) {
  const std::string_view data = std::string_view(bytes).substr(0, covered);
  result = session.make_mac(scheme, key_version, data);
  // The request's version may have been retired since.
  if (!result && key_version != 0) result = session.make_mac(scheme, 0, data);
}

}  // namespace switching
