#pragma once

#include <algorithm>
#include <array>
#include <ctime>
#include <random>
#include <utility>
#include <vector>

#include "bench/chip.hpp"

namespace bench {

using std::size_t;
using std::uint64_t;

// The reference is R, the run, and a scrambled sequence number, which finds a reply's request
// without a full parse. As on a real link, no key arrives in order.
inline constexpr uint64_t billion = 1'000'000'000;
inline constexpr uint64_t scramble = 387'420'489;
inline constexpr uint64_t unscramble = 513'180'409;
static_assert(scramble * unscramble % billion == 1);

inline void put_digits(char* at, size_t width, uint64_t value, unsigned base = 10) {
  for (; width > 0; value /= base) at[--width] = "0123456789ABCDEF"[value % base];
}

/// Completes a number that starts with 400000.
inline void put_pan(char* at, uint64_t card) {
  put_digits(at + 6, 9, card);
  uint64_t sum = 0;
  for (size_t i = 0; i < 15; ++i) {
    const uint64_t digit = static_cast<uint64_t>(at[i] - '0') * (2 - i % 2);
    sum += digit > 9 ? digit - 9 : digit;
  }
  put_digits(at + 15, 1, 10 - sum % 10);
}

inline std::string pan_of(uint64_t card) {
  std::string pan = "4000000000000000";
  put_pan(pan.data(), card);
  return pan;
}

/// Purchases of MZN 1.00 on random cards: one message, rewritten in place for each request.
class Purchases {
 public:
  /// With `chips` above zero, it signs so many chip and PIN purchases now, so that the cards' side
  /// of the cryptography takes nothing from the host while it is measured.
  Purchases(uint64_t cards, size_t chips, uint64_t first = 0) : cards_(cards), first_(first) {
    const auto add = [&](std::string_view text) { return (bytes_ += text).size() - text.size(); };
    // Fields 2-4, 7, 11-14, 18, 22, 32, 37, 41-43 and 49; and with a chip 52 and 55.
    add(chips == 0 ? "..0100723C440108E0800016" : "..0100723C440108E0920016");
    pan_ = add(pan_of(0));
    add("000000000000000100");
    sent_ = add("MMDDhhmmss");
    stan_ = add("000000");
    local_ = add("hhmmssMMDD");
    add(chips == 0 ? "3512541101206123456" : "3512541105106123456");
    reference_ = add("R00000000000");
    terminal_ = add("00000000");
    add("MERCHANT0000001MERCADO CENTRAL          MAPUTO       MZ943");
    if (chips != 0) {
      pin_block_ = add("0000000000000000");
      const std::string elements =
          "9F02060000000001009F03060000000000009F1A020508950500000480005F2A0209439A03261225"
          "9C01009F3704BBA2B6DD82023C009F100706010A03A000009F2701809F34030203005F340101"
          "9F360200009F26080000000000000000";
      add(std::to_string(1000 + elements.size()).substr(1) + elements);
      sign(chips);
    }
    bytes_[0] = static_cast<char>((bytes_.size() - 2) >> 8U);
    bytes_[1] = static_cast<char>(bytes_.size() - 2);
    put_digits(&bytes_[reference_ + 1], 2, run_);
  }

  [[nodiscard]] std::string marker() const { return bytes_.substr(reference_, 3); }
  [[nodiscard]] bool has(uint64_t sequence) const {
    return signed_.empty() || sequence < signed_.size();
  }

  void stamp(std::time_t time) {
    if (std::exchange(stamped_, time) == time) return;
    std::tm parts{};
    std::array<char, 11> text{};
    std::strftime(text.data(), text.size(), "%m%d%H%M%S", ::gmtime_r(&time, &parts));
    std::copy_n(text.begin(), 10, &bytes_[sent_]);
    std::rotate_copy(text.begin(), text.begin() + 4, text.begin() + 10, &bytes_[local_]);
  }

  const std::string& make(uint64_t sequence) {
    if (signed_.empty()) {
      put_pan(&bytes_[pan_], first_ + random_() % cards_);
    } else {
      const Signed& purchase = signed_[sequence];
      put_pan(&bytes_[pan_], purchase.card);
      put_digits(&bytes_[pin_block_], 16, purchase.cryptograms.pin_block, 16);
      put_digits(&bytes_[bytes_.size() - 26], 4, purchase.counter, 16);
      put_digits(&bytes_[bytes_.size() - 16], 16, purchase.cryptograms.arqc, 16);
    }
    const uint64_t scrambled = sequence * scramble % billion;
    put_digits(&bytes_[stan_], 6, scrambled % 100'000 + 1);
    put_digits(&bytes_[reference_ + 3], 9, scrambled);
    put_digits(&bytes_[terminal_], 8, run_ * 10'000 + scrambled / 100'000);
    return bytes_;
  }

  /// Whether the chip, if it has one, would take this reply as its approval.
  [[nodiscard]] bool satisfies_chip(uint64_t sequence, std::string_view reply) const {
    return signed_.empty() ||
           (reply.ends_with("3030") &&
            Tdes::block_of(reply.substr(reply.size() - 20)) == signed_[sequence].cryptograms.arpc);
  }

 private:
  struct Signed {
    std::uint32_t card = 0;
    std::uint16_t counter = 0;
    Cryptograms cryptograms;
  };

  void sign(size_t count) {
    Chips chips;
    std::vector<std::uint16_t> counters(cards_);
    std::string covered =
        "000000000100"
        "000000000000"
        "0508"
        "0000048000"
        "0943"
        "261225"
        "00"
        "BBA2B6DD"
        "3C00"
        "0000"
        "03A00000";
    signed_.resize(count);
    for (Signed& purchase : signed_) {
      purchase.card = static_cast<std::uint32_t>(random_() % cards_);
      purchase.counter = ++counters[purchase.card];
      put_digits(&covered[covered.size() - 12], 4, purchase.counter, 16);
      purchase.cryptograms = chips.sign(pan_of(purchase.card), covered);
    }
  }

  uint64_t cards_;
  uint64_t first_;  ///< The lowest card's number, without chips.
  uint64_t run_ = static_cast<uint64_t>(std::time(nullptr)) % 100;
  std::mt19937_64 random_{std::random_device()()};
  std::time_t stamped_ = 0;
  std::string bytes_;
  size_t pan_, sent_, stan_, local_, reference_, terminal_, pin_block_ = 0;
  std::vector<Signed> signed_;
};

}  // namespace bench
