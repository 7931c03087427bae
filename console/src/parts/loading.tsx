import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { get, Refusal } from "../api/client";
import { say } from "../language/language";

const CHANGED = "holdfast.changed";

/** Has everything on the page read its data again. */
export const refreshAll = (): void => void dispatchEvent(new Event(CHANGED));

export interface Loaded<Value> {
  value?: Value;
  error?: unknown;
}

/** While it reads the same `subject` again, the last value stays. */
export function useLoad<Value>(subject: string, load: () => Promise<Value>,
                               everyMs = 0): Loaded<Value> {
  const [state, setState] = useState<Loaded<Value> & { subject?: string }>({});
  useEffect(() => {
    let latest = 0;
    let timer = 0;
    const read = async () => {
      const own = ++latest;
      clearTimeout(timer);
      const outcome = await load().then((value) => ({ value }), (error: unknown) => ({ error }));
      if (own !== latest) return;
      setState({ ...outcome, subject });
      if (everyMs > 0) timer = setTimeout(read, everyMs);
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

export function describe(error: unknown): string {
  if (!(error instanceof Refusal)) return String(error);
  if (error.status === 0) return say("The server does not answer.", "O servidor não responde.");
  if (error.status === 401) return say("The token is not valid.", "O token não é válido.");
  if (error.status === 404) return say("It was not found.", "Não foi encontrado.");
  return error.message || `HTTP ${error.status}`;
}

export function Show<Value>({ of, children }: {
  of: Loaded<Value>;
  children: (value: Value) => ComponentChildren;
}): VNode {
  if (of.value !== undefined) return <>{children(of.value)}</>;
  if (of.error === undefined) {
    return <p class="empty" aria-busy="true">{say("Loading…", "A carregar…")}</p>;
  }
  return (
    <div class="notice bad" role="alert">
      <p>{describe(of.error)}</p>
      <button onClick={refreshAll}>{say("Try again", "Tentar de novo")}</button>
    </div>
  );
}
