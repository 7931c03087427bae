import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { newKey, post, Refusal } from "../api/client";
import { say } from "../language/language";
import { describe, refreshAll } from "./loading";
import { useSession } from "./session";

interface ActionProps {
  label: string;
  permission: string;
  path: string;
  /** What will happen. The user is always asked first. */
  children: ComponentChildren;
  /** The body's fields that the user types, each with its label. */
  fields?: Record<string, string>;
  body?: object;
  tone?: "primary" | "danger";
}

export const reasonField = (): Record<string, string> => ({ reason: say("Reason", "Motivo") });

function Question({ action, close }: { action: ActionProps; close: () => void }): VNode {
  const { announce } = useSession();
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  // It outlives a lost reply, so that asking again does nothing twice.
  const key = useRef(newKey());
  const [isSending, setSending] = useState(false);
  const [error, setError] = useState<unknown>();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const send = async (form: HTMLFormElement) => {
    setSending(true);
    const typed = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    try {
      const body = { ...action.body, ...Object.fromEntries(typed) };
      const { status } = await post(action.path, body, key.current);
      announce(`${action.label}: ${status === 202
        ? say("it waits for a second operator.", "aguarda um segundo operador.")
        : say("done.", "feito.")}`);
      dialog.current?.close();
      refreshAll();
    } catch (caught) {
      if (caught instanceof Refusal && caught.status >= 400 && caught.status < 500) {
        key.current = newKey();
      }
      setError(caught);
      setSending(false);
    }
  };
  const fields = Object.entries(action.fields ?? {});
  const faultOf = (name: string) =>
    error instanceof Refusal ? error.faults.find((fault) => fault.field === name) : undefined;

  return (
    <dialog ref={dialog} onClose={close} aria-labelledby={id}>
      <form class="stack" onSubmit={(event) => {
        event.preventDefault();
        void send(event.currentTarget);
      }}>
        <h2 id={id}>{action.label}</h2>
        <div>{action.children}</div>
        {fields.map(([name, label]) => (
          <label>
            {label}
            <input name={name} required autocomplete="off" aria-invalid={!!faultOf(name)} />
            {faultOf(name) && <span class="fault" role="alert">{faultOf(name)?.message}</span>}
          </label>
        ))}
        {error !== undefined && !fields.some(([name]) => faultOf(name)) &&
          <p class="fault" role="alert">{describe(error)}</p>}
        <div class="row end">
          <button type="button" onClick={() => dialog.current?.close()}>
            {say("Cancel", "Cancelar")}
          </button>
          <button class="primary" disabled={isSending}>{say("Confirm", "Confirmar")}</button>
        </div>
      </form>
    </dialog>
  );
}

/** A button that changes something. It is not shown to whoever may not. */
export function Action(props: ActionProps): VNode | null {
  const [isAsking, setAsking] = useState(false);
  if (!useSession().may(props.permission)) return null;
  return <>
    <button class={props.tone} onClick={() => setAsking(true)}>{props.label}</button>
    {isAsking && <Question action={props} close={() => setAsking(false)} />}
  </>;
}
