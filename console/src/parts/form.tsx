import { Fragment, type ComponentChildren, type VNode } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { newKey, Refusal } from "../api/client";
import { faultInWords } from "../language/faults";
import { say } from "../language/language";
import { describe, isOutage } from "./loading";
import { readFields, type Body, type Field, type Typed } from "./fields";

export interface Remark {
  field: string;
  message: string;
  code?: string;
}

function Control({ field, remarks }: { field: Field; remarks: Remark[] }): VNode {
  const id = useId();
  const { name, type, choices, value, empty } = field;
  const shared = {
    id,
    name,
    "aria-invalid": remarks.length > 0,
    "aria-describedby": `${id}-about`,
    "aria-required": !empty && type !== "checkbox" && type !== "file" ? true : undefined,
  };
  // A select that is told its value would lose what the user chose at each redraw.
  const select = useRef<HTMLSelectElement>(null);
  useEffect(() => {
    if (select.current && value) select.current.value = value;
  }, []);
  return (
    <div class={type === "checkbox" ? "field tick" : "field"}>
      <label for={id}>
        {field.label}
        {empty === "optional" && !field.blank && (
          <span class="soft"> {say("(optional)", "(opcional)")}</span>
        )}
      </label>
      {choices ? (
        <select ref={select} {...shared}>
          {empty && <option value="">{field.blank}</option>}
          {choices.map(([each, label]) => (
            <option key={each} value={each}>
              {label}
            </option>
          ))}
        </select>
      ) : type === "lines" ? (
        <textarea {...shared} rows={3} defaultValue={value ?? ""} />
      ) : type === "checkbox" ? (
        <input {...shared} type="checkbox" defaultChecked={!!value} />
      ) : (
        <input
          {...shared}
          type={type as "text"}
          inputMode={field.keyboard}
          autocomplete="off"
          accept={field.accept}
          defaultValue={value ?? undefined}
        />
      )}
      <div id={`${id}-about`} class="about">
        {field.hint && <p class="soft">{field.hint}</p>}
        {remarks.map((remark) => (
          <p class="fault" role="alert">
            {faultInWords(remark)}
          </p>
        ))}
      </div>
    </div>
  );
}

const isAbout = (remark: Remark, field: Field): boolean =>
  `${remark.field.replace("[", ".")}.`.startsWith(`${field.name}.`);

interface FormProps {
  fields: Field[];
  /** `key` outlives a lost reply, so that sending again does nothing twice. */
  onSend: (body: Body, key: string) => Promise<unknown>;
  label: string;
  /** Other buttons. */
  children?: ComponentChildren;
  /** Said of the fields before, by a reviewer for one. */
  remarks?: Remark[];
  isWide?: boolean;
  /** Gets those of the fields that can be read so far. */
  preview?: (body: Body) => ComponentChildren;
}

export function Form({
  fields,
  onSend,
  label,
  children,
  remarks = [],
  isWide,
  preview,
}: FormProps): VNode {
  const form = useRef<HTMLFormElement>(null);
  const key = useRef(newKey());
  const [typed, setTyped] = useState<Typed>(() =>
    Object.fromEntries(
      fields.map((field) => [
        field.name,
        field.value ?? (field.empty ? "" : field.choices?.[0]?.[0]) ?? "",
      ]),
    ),
  );
  const [isSending, setSending] = useState(false);
  const [isInDoubt, setInDoubt] = useState(false);
  const [error, setError] = useState<unknown>();
  // A preview needs the controls, which the first drawing lacks.
  useEffect(() => preview && setTyped({ ...typed }), []);
  const shown = fields.filter((field) => field.isShown?.(typed) ?? true);
  useEffect(() => {
    if (error) form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [error]);

  const submit = async (data: FormData) => {
    const { body, faults } = readFields(shown, data, typed);
    if (faults.length > 0)
      throw new Refusal(
        422,
        faults.map((fault) => ({ ...fault, code: "" })),
      );
    await onSend(body, key.current);
  };
  const end = (caught?: unknown) => {
    // Only a success settles what became of a lost try.
    const isDoubtful = caught !== undefined && (isOutage(caught) || isInDoubt);
    if (!isDoubtful) key.current = newKey();
    setInDoubt(isDoubtful);
    setError(caught);
    setSending(false);
  };
  const faults = error instanceof Refusal ? error.faults : [];
  const loose = faults.filter((fault) => !shown.some((field) => isAbout(fault, field)));
  const said = faults.length > 0 ? faults : remarks;

  return (
    <form
      ref={form}
      class={isWide ? "form two" : "form"}
      noValidate
      data-sending={isSending || undefined}
      onInput={({ currentTarget }) =>
        setTyped(Object.fromEntries(new FormData(currentTarget)) as Typed)
      }
      onSubmit={(event) => {
        event.preventDefault();
        if (isSending) return;
        setSending(true);
        submit(new FormData(event.currentTarget)).then(() => end(), end);
      }}
    >
      {shown.map((field) => (
        <Fragment key={field.name}>
          {field.heading && <h3>{field.heading}</h3>}
          <Control field={field} remarks={said.filter((remark) => isAbout(remark, field))} />
        </Fragment>
      ))}
      {error !== undefined && (faults.length === 0 || loose.length > 0) && (
        <p class="fault" role="alert">
          {describe(error instanceof Refusal ? new Refusal(error.status, loose) : error)}
        </p>
      )}
      {isInDoubt && (
        <p class="notice waiting">
          {say(
            "It may have gone through. Sending it again from here does nothing twice.",
            "Pode ter sido feito. Enviar de novo a partir daqui não o repete.",
          )}
        </p>
      )}
      {preview?.(readFields(shown, new FormData(form.current ?? undefined), typed).body)}
      <div class="row end">
        {!isSending && children}
        <button class="primary" aria-disabled={isSending}>
          {label}
        </button>
      </div>
    </form>
  );
}
