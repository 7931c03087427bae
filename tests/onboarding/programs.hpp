#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <string>

namespace onboarding {

/// The output of a shell command, which must succeed.
inline std::string output_of(const std::string& command) {
  std::string output;
  FILE* pipe = ::popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  if (pipe == nullptr) throw std::runtime_error("cannot run " + command);
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
  EXPECT_EQ(::pclose(pipe), 0) << command;
  return output;
}

/// What Pillow writes for an expression that gives an image. It may call on id_cards.py.
inline std::string pillow_file(const std::string& image, const std::string& options) {
  return output_of("PYTHONPATH=" HOLDFAST_SOURCE_DIR
                   "/tests/system /usr/bin/python3 -B -c \"from id_cards import *; import io, sys; "
                   "file = io.BytesIO(); " +
                   image + ".save(file, " + options +
                   "); sys.stdout.buffer.write(file.getvalue())\"");
}

}  // namespace onboarding
