import type { Api } from "./types";

export type Fault = Api["Errors"]["errors"][number];

export class Refusal extends Error {
  /** The status is zero if no reply came. */
  constructor(readonly status: number, readonly faults: Fault[]) {
    super(faults.map((fault) => `${fault.field} ${fault.message}`.trim()).join("; "));
  }
}

// It goes with the tab, and no other site's request carries it, as it would a cookie.
const TOKEN = "holdfast.token";
export const SIGNED_OUT = "holdfast.signed-out";

export const hasToken = (): boolean => sessionStorage.getItem(TOKEN) !== null;
export const keepToken = (token: string): void => sessionStorage.setItem(TOKEN, token);

export function signOut(): void {
  sessionStorage.removeItem(TOKEN);
  dispatchEvent(new Event(SIGNED_OUT));
}

/** An integer that a double would round keeps its digits, as text. */
function parse(json: string): unknown {
  return JSON.parse(json, (_key, value: unknown, context?: { source?: string }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source ?? value : value);
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` };
  const reply = await fetch(path, { ...init, headers }).catch(() => {
    throw new Refusal(0, []);
  });
  if (reply.ok) return reply;
  if (reply.status === 401) signOut();
  const body = (await reply.json().catch(() => ({}))) as Partial<Api["Errors"]>;
  throw new Refusal(reply.status, body.errors ?? []);
}

export async function get<Reply>(path: string): Promise<Reply> {
  return parse(await (await request(`/v1${path}`)).text()) as Reply;
}

export interface Posted<Reply> {
  status: number;
  body: Reply;
}

export async function post<Reply>(path: string, body: object, key = ""): Promise<Posted<Reply>> {
  const reply = await request(`/v1${path}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key ? { "Idempotency-Key": key } : {}) },
    body: JSON.stringify(body),
  });
  return { status: reply.status, body: parse(await reply.text()) as Reply };
}

export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

export function withQuery(path: string, query: Record<string, string | null | undefined>): string {
  const given = Object.entries(query).filter((each): each is [string, string] => !!each[1]);
  if (given.length === 0) return path;
  return `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(given)}`;
}
