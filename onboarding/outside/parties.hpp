#pragma once

#include <atomic>
#include <boost/json/object.hpp>

#include "onboarding/methods.hpp"
#include "onboarding/outside/settings.hpp"
#include "onboarding/partners.hpp"

namespace onboarding {

/// The adapters of docs/outside-parties.md. Each call waits, and any thread may make one. An error
/// is `unavailable`: the party may have acted, so ask again with the same id.
class Parties {
 public:
  /// It refuses settings for a party that is neither one of ours nor a partner.
  [[nodiscard]] static base::Result<std::unique_ptr<Parties>> open(const Settings& settings,
                                                                   const Partners& partners);

  /// Fails for one that is not set up.
  [[nodiscard]] base::Result<> check(std::string_view party) const;

  [[nodiscard]] base::Result<> send_sms(std::string_view id, std::string_view phone,
                                        std::string_view text) const;
  [[nodiscard]] base::Result<std::vector<Note>> check_taxpayer(std::string_view id,
                                                               const Details& details) const;
  [[nodiscard]] base::Result<Ruling> ask_partner(std::string_view partner,
                                                 std::string_view operation,
                                                 const boost::json::object& question) const;

  /// Without an answer, these two are not run.
  [[nodiscard]] Check match_faces(std::string_view document, std::string_view selfie) const;
  [[nodiscard]] Check check_liveness(const std::vector<std::string>& moves,
                                     const std::vector<std::string_view>& frames) const;

  /// Cancels the calls in progress, and all later ones.
  void stop() { is_stopped_ = true; }

 private:
  struct Party {
    PartySettings settings;
    std::string token;
  };

  [[nodiscard]] base::Result<boost::json::object> ask(std::string_view party,
                                                      std::string_view operation,
                                                      const boost::json::object& question) const;
  [[nodiscard]] Check ask_faces(std::string name, std::string_view operation,
                                const boost::json::object& question) const;

  std::map<std::string, Party, std::less<>> parties_;
  std::atomic<bool> is_stopped_ = false;
};

}  // namespace onboarding
