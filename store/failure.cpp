#include "store/failure.hpp"

#include "store/vault.hpp"
#include "store/work.hpp"

namespace store {

void throw_damaged(const std::filesystem::path& file, std::string what) {
  throw Failure{{base::ErrorCode::damaged, file.string(), "damaged: " + std::move(what)}};
}

void or_throw(const base::Result<>& result) {
  if (!result) throw Failure{result.error()};
}

base::Result<> guarded(base::FunctionRef<void()> action) {
  try {
    action();
    return {};
  } catch (const Failure& failure) {
    return tl::unexpected(failure.error);
  } catch (const tables::Damaged& damage) {
    return base::fail(base::ErrorCode::damaged, "", damage.what());
  } catch (const Vault::LostShare&) {
    return to_result(Fate::unreadable);
  } catch (const std::filesystem::filesystem_error& error) {
    return base::fail(base::ErrorCode::io, error.path1().string(), error.code().message());
  }
}

}  // namespace store
