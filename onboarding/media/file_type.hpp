#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.hpp"

namespace onboarding {

enum class FileType : std::uint8_t { none = 0, png = 1, jpeg = 2, pdf = 3 };

/// Above the 200 megapixels of the largest phone cameras.
inline constexpr std::uint64_t max_picture_pixels = 250'000'000;

/// Such as "image/jpeg".
[[nodiscard]] std::string_view media_type_of(FileType type);
/// Such as "jpg", with no dot.
[[nodiscard]] std::string_view extension_of(FileType type);

/// Walks the file's structure in linear time and decodes nothing, so a file that is taken is whole
/// but not known to be harmless. An error has the field "file", and is `limit_exceeded` for too
/// many pixels, else `invalid_format`.
[[nodiscard]] base::Result<FileType> identify_file(std::string_view bytes);

}  // namespace onboarding
