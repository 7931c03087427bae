#pragma once

#include <filesystem>
#include <string>

#include "base/function_ref.hpp"
#include "base/result.hpp"

// Inside store/, a failure is thrown, and `guarded` turns it into a Result at the edge: after one,
// nothing more may be written.
namespace store {

struct Failure {
  base::Error error;
};

[[noreturn]] void throw_damaged(const std::filesystem::path& file, std::string what);
void or_throw(const base::Result<>& result);
/// Catches Failure, tables::Damaged, Vault::LostShare and file system errors.
[[nodiscard]] base::Result<> guarded(base::FunctionRef<void()> action);

}  // namespace store
