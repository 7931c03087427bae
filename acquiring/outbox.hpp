#pragma once

#include "acquiring/tables.hpp"

// What we have sent to an issuer, or owe it, and have had no answer to.
namespace acquiring {

/// For a message that is open until `end_trace`.
[[nodiscard]] Trace next_trace(Tables& tables, issuing::SourceId link, tables::Step& step);
void end_trace(Tables& tables, issuing::SourceId link, tables::Step& step);

[[nodiscard]] Outgoing request_of(const Tables& tables, const Payment& payment);

/// Stores the message that tells the issuer of the payment's new total: a reversal, for zero. The
/// caller then puts the payment.
void advise(Tables& tables, Payment& payment, std::int64_t total, bool is_timeout,
            tables::Step& step);
/// Gives it its number, which it returns, and its trace.
std::uint64_t store_advice(Tables& tables, issuing::SourceId link, Advice advice,
                           tables::Step& step);
void erase_advice(Tables& tables, const Advice::Key& key, tables::Step& step);

/// The oldest that may be sent now.
[[nodiscard]] std::vector<Advice> ready_advices(const Tables& tables, issuing::SourceId link,
                                                base::Instant now);

}  // namespace acquiring
