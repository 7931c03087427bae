#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace base {

/// A row's number, which rises with time and is never reused. Zero means "none".
/// `Tag::prefix` starts its public form.
template <class Tag>
struct Id {
  std::uint64_t number = 0;

  explicit constexpr operator bool() const { return number != 0; }
  friend constexpr auto operator<=>(Id, Id) = default;
};

struct TenantTag;
using TenantId = Id<TenantTag>;

/// Turns row numbers into the ids that users see, such as `card_ku3wq7ab5xg2mrt4hncya`, and back.
/// They carry the deployment's random mark, so no two deployments share one.
class PublicIds {
 public:
  explicit PublicIds(std::uint64_t deployment) : deployment_(deployment) {}

  template <class Tag>
  [[nodiscard]] std::string format(Id<Tag> id) const {
    return format(Tag::prefix, id.number);
  }

  /// Empty for an id of another kind or another deployment.
  template <class IdType>
  [[nodiscard]] std::optional<IdType> parse(std::string_view text) const {
    const auto number = parse(prefix_of(IdType{}), text);
    return number ? std::optional(IdType{*number}) : std::nullopt;
  }

  [[nodiscard]] std::string format(std::string_view prefix, std::uint64_t number) const;
  [[nodiscard]] std::optional<std::uint64_t> parse(std::string_view prefix,
                                                   std::string_view text) const;

 private:
  template <class Tag>
  static std::string_view prefix_of(Id<Tag> /*id*/) {
    return Tag::prefix;
  }

  std::uint64_t deployment_;
};

/// A name that a user chooses as an id: 1 to 40 of a-z, 0-9, `-` and `_`, starting with no symbol.
[[nodiscard]] bool is_slug(std::string_view text);
inline constexpr std::string_view slug_rule =
    "must be 1 to 40 lower-case letters, digits, - or _, and start with a letter or digit";

}  // namespace base
