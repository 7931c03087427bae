import type { VNode } from "preact";
import { say } from "../language/language";
import { APPLICATIONS, Applications, BANK_ACCOUNTS, BankAccounts } from "./applications";
import { APPROVALS, Approvals } from "./approvals";
import { DEPOSITS, Deposits, DISPUTES, Disputes, EXCEPTIONS, Exceptions } from "./money_queues";

export interface Destination {
  name: string;
  title: string;
  permission: string;
  Page: () => VNode;
}

/** What waits for a person. `path` lists it. */
export const queues = (): (Destination & { path: string })[] => [
  { name: "applications", title: say("Applications", "Candidaturas"),
    permission: "review", path: APPLICATIONS, Page: Applications },
  { name: "bank-accounts", title: say("Bank accounts", "Contas bancárias"),
    permission: "review", path: BANK_ACCOUNTS, Page: BankAccounts },
  { name: "approvals", title: say("Second approvals", "Segundas aprovações"),
    permission: "read", path: APPROVALS, Page: Approvals },
  { name: "deposits", title: say("Unmatched deposits", "Depósitos por identificar"),
    permission: "read_books", path: DEPOSITS, Page: Deposits },
  { name: "exceptions", title: say("Clearing exceptions", "Excepções da compensação"),
    permission: "read_books", path: EXCEPTIONS, Page: Exceptions },
  { name: "disputes", title: say("Disputes", "Disputas"),
    permission: "read", path: DISPUTES, Page: Disputes },
];
