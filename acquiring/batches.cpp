#include "acquiring/batches.hpp"

#include "acquiring/books.hpp"

namespace acquiring {
namespace {

/// The caller then puts the activity.
BatchId open_batch(Tables& tables, TerminalActivity& activity, tables::Step& step) {
  if (activity.batch) return activity.batch;
  const Terminal& terminal = tables.terminals.at(activity.id);
  activity.batch = step.next_id(tables.batches);
  step.put(tables.batches, Batch{.id = activity.batch,
                                 .tenant = terminal.tenant,
                                 .customer = terminal.customer,
                                 .terminal = terminal.id,
                                 .opened = step.now()});
  step.put(tables.lists, listed(List::batches, terminal.id, activity.batch));
  return activity.batch;
}

}  // namespace

void count_in_batch(Tables& tables, Payment& payment, std::int64_t standing, tables::Step& step) {
  TerminalActivity activity = tables.activity.at(payment.terminal);
  if (payment.batch && payment.batch != activity.batch) return;  // A closed batch stays as it was.
  payment.batch = open_batch(tables, activity, step);
  issuing::Tally& tally =
      payment.kind == Kind::refund ? activity.totals.refunds : activity.totals.sales;
  tally.count += (standing != 0 ? 1 : 0) - (payment.standing != 0 ? 1 : 0);
  tally.amount =
      base::checked_add(tally.amount, standing - payment.standing).value_or(tally.amount);
  step.put(tables.activity, activity);
}

issuing::Reconciliation close_batch(Tables& tables, const Terminal& terminal,
                                    const issuing::MessageName& name, bool is_after_upload,
                                    base::FunctionRef<bool(const issuing::Totals&)> agrees,
                                    tables::Step& step) {
  TerminalActivity activity = tables.activity.at(terminal.id);
  const auto as_totals = [&](const BatchTotals& batch) {
    return issuing::Totals{.currency = tables.merchants.at({terminal.customer}).currency,
                           .credits = batch.refunds,
                           .debits = batch.sales};
  };
  const issuing::Totals open = as_totals(activity.totals);
  if (name.sent != 0 && name == activity.closed_by)
    return {true, as_totals(step.at(tables.batches, activity.closed_batch).totals)};
  const bool is_balanced = agrees(open);
  if (!activity.batch) {
    // The reply that closed the last one may have been lost.
    const issuing::Totals last =
        as_totals(activity.closed_batch ? step.at(tables.batches, activity.closed_batch).totals
                                        : BatchTotals{});
    return !is_balanced && agrees(last)
               ? issuing::Reconciliation{true, last}
               : issuing::Reconciliation{is_balanced || is_after_upload, open};
  }
  if (!is_balanced && !is_after_upload) return {false, open};

  Batch batch = step.at(tables.batches, activity.batch);
  const bool was_upload_right =
      batch.strays.empty() &&
      (batch.uploaded == 0 || batch.uploaded == open.debits.count + open.credits.count);
  batch.status =
      is_balanced && was_upload_right ? BatchStatus::balanced : BatchStatus::out_of_balance;
  batch.totals = std::exchange(activity.totals, {});
  batch.closed = step.now();
  activity.closed_by = name;
  activity.closed_batch = std::exchange(activity.batch, {});
  step.put(tables.batches, batch);
  step.put(tables.activity, activity);
  return {true, open};
}

void upload(Tables& tables, const Terminal& terminal, const Batch::Stray& item,
            tables::Step& step) {
  TerminalActivity activity = tables.activity.at(terminal.id);
  Batch batch = step.at(tables.batches, open_batch(tables, activity, step));
  step.put(tables.activity, activity);
  const Payment* found = find_by_reference(tables, item.reference.view(), step);
  if (found != nullptr && found->batch == batch.id && found->standing == item.amount) {
    if (found->is_uploaded || item.amount == 0) return;
    Payment payment = *found;
    payment.is_uploaded = true;
    step.put(tables.payments, payment);
    ++batch.uploaded;
  } else if (batch.strays.size() < Batch::max_strays &&
             std::ranges::count(batch.strays, item) == 0) {
    batch.strays.push_back(item);
  }
  step.put(tables.batches, batch);
}

}  // namespace acquiring
