import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { get, Refusal } from "../api/client";
import { faultInWords } from "../language/faults";
import { say } from "../language/language";

const CHANGED = "holdfast.changed";

/** Has everything on the page read its data again. */
export const refreshAll = (): void => void dispatchEvent(new Event(CHANGED));

const REST_PER_WAIT = 10;
const MAX_PAUSE_MS = 60_000;

/** No reply came, or the server failed: the request may or may not have been carried out. */
export const isOutage = (error: unknown): boolean =>
  error instanceof Refusal && (error.status === 0 || error.status >= 500);

/** With both, the value is out of date. */
export interface Loaded<Value> {
  value?: Value;
  error?: unknown;
}

/** While it reads the same `subject` again, the last value stays. */
export function useLoad<Value>(
  subject: string,
  load: () => Promise<Value>,
  everyMs = 0,
): Loaded<Value> {
  const [state, setState] = useState<Loaded<Value> & { subject?: string }>({});
  useEffect(() => {
    let latest = 0;
    let timer = 0;
    const read = async () => {
      const own = ++latest;
      clearTimeout(timer);
      const start = performance.now();
      const outcome = await load().then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      );
      if (own !== latest) return;
      // A page that is being filled in outlives a moment's outage.
      const isDown = "error" in outcome && isOutage(outcome.error);
      setState((last) =>
        isDown && last.subject === subject && last.value !== undefined
          ? { ...last, ...outcome }
          : { ...outcome, subject },
      );
      // A report that is slow for the server is asked for less often.
      const pause = Math.max(everyMs, REST_PER_WAIT * (performance.now() - start));
      if (everyMs > 0) timer = setTimeout(read, Math.min(pause, MAX_PAUSE_MS));
    };
    void read();
    addEventListener(CHANGED, read);
    return () => {
      ++latest;
      clearTimeout(timer);
      removeEventListener(CHANGED, read);
    };
  }, [subject]);
  return state.subject === subject ? state : {};
}

export const useGet = <Value,>(path: string, everyMs = 0): Loaded<Value> =>
  useLoad(path, () => get<Value>(path), everyMs);

/** For what misleads once it is out of date. */
export const fresh = <Value,>({ value, error }: Loaded<Value>): Loaded<Value> =>
  error === undefined ? { value } : { error };

export function describe(error: unknown): string {
  if (!(error instanceof Refusal)) return error instanceof Error ? error.message : String(error);
  if (error.status === 0) return say("The server does not answer.", "O servidor não responde.");
  const field = error.faults[0]?.field;
  if (field === "Authorization" && error.status === 401) {
    return say("The token is not valid.", "O token não é válido.");
  }
  if (error.status === 404 && (!field || field === "id")) {
    return say("It was not found.", "Não foi encontrado.");
  }
  const faults = error.faults.map((fault) =>
    [fault.field, faultInWords(fault)].filter(Boolean).join(": "),
  );
  return faults.join("; ") || `HTTP ${error.status}`;
}

export function Show<Value>({
  of,
  children,
}: {
  of: Loaded<Value>;
  children: (value: Value) => ComponentChildren;
}): VNode {
  if (of.value === undefined && of.error === undefined) {
    return (
      <p class="empty" aria-busy="true">
        {say("Loading…", "A carregar…")}
      </p>
    );
  }
  return (
    <>
      {of.error !== undefined && (
        <div class="notice bad" role="alert">
          <p>{describe(of.error)}</p>
          <button onClick={refreshAll}>{say("Try again", "Tentar de novo")}</button>
        </div>
      )}
      {of.value !== undefined && <>{children(of.value)}</>}
    </>
  );
}

export function Load<Value>({
  path,
  everyMs,
  children,
}: {
  path: string;
  everyMs?: number;
  children: (value: Value) => ComponentChildren;
}): VNode {
  return <Show of={useGet<Value>(path, everyMs)}>{children}</Show>;
}
