import { get, post, Refusal, withQuery } from "../api/client";
import type { Api, Page } from "../api/types";

const PAGE_OF_PREFIX: Record<string, string> = {
  txn: "transactions", card: "cards", cus: "customers", wal: "wallets",
};

function lookUps(text: string): (() => Promise<string | undefined>)[] {
  const digits = text.replace(/[ ()+-]/g, "");
  const first = async (collection: string, query: Record<string, string>) => {
    const [row] = (await get<Page<{ id: string }>>(withQuery(`/${collection}`, query))).data;
    return row && `${collection}/${row.id}`;
  };
  const account = async (body: object) => {
    const [row] = (await post<Page<Api["OnboardingAccount"]>>("/accounts/find", body)).body.data;
    return row && `customers/${row.customer_id}`;
  };
  // What may be a card's number goes only in a body, never in a URL.
  if (/^\d{13,19}$/.test(digits)) {
    const card = () => post<Api["Card"]>("/cards/find", { pan: digits });
    return [async () => `cards/${(await card()).body.id}`];
  }
  return [
    ...(/^\d{10}$/.test(digits) ? [() => account({ biller_code: digits })] : []),
    ...(/^(258)?8\d{8}$/.test(digits) ? [() => account({ phone: digits })] : []),
    ...(/^w[\d -]+$/i.test(text) ? [() => first("wallets", { friendly_id: text })] : []),
    () => first("customers", { reference: text }),
    () => first("wallets", { reference: text }),
  ];
}

/** The page of whatever this names, if it names anything. */
export async function find(text: string): Promise<string | undefined> {
  const page = PAGE_OF_PREFIX[/^([a-z]+)_[a-z2-7]{21}$/.exec(text)?.[1] ?? ""];
  if (page) return `${page}/${text}`;
  for (const lookUp of lookUps(text)) {
    const found = await lookUp().catch((error: unknown) => {
      if (error instanceof Refusal && [400, 404, 422].includes(error.status)) return undefined;
      throw error;
    });
    if (found) return found;
  }
  return undefined;
}
