import { Fragment, type ComponentChildren, type VNode } from "preact";
import { useEffect } from "preact/hooks";
import { formatAge, formatMoney, formatTime } from "../language/format";
import { word } from "../language/words";

export function Heading({ title, beside, children }: {
  title: string;
  beside?: ComponentChildren;
  children?: ComponentChildren;
}): VNode {
  useEffect(() => {
    document.title = `${title} · Holdfast`;
  }, [title]);
  return (
    <div class="heading">
      <div class="row"><h1>{title}</h1>{beside}</div>
      <div class="row">{children}</div>
    </div>
  );
}

export function Panel({ title, children }: { title?: string; children: ComponentChildren }): VNode {
  return <section class="panel">{title && <h2>{title}</h2>}{children}</section>;
}

/** Those with no value are left out. */
export function Facts({ of }: { of: [string, ComponentChildren][] }): VNode {
  const known = of.filter(([, value]) => value === 0 || value);
  return (
    <dl class="facts">
      {known.map(([name, value], place) =>
        <Fragment key={place}><dt>{name}</dt><dd>{value}</dd></Fragment>)}
    </dl>
  );
}

const TONES: [RegExp, string][] = [
  [/^(active|open|posted|approved|connected|balanced|pass|done|won|running)$/, "good"],
  [/^(pending|pending_review|frozen|review|requested|opened|paused)$/, "waiting"],
  [/^(declined|lost|stolen|blocked|suspended|rejected|down|unbalanced|overdue)$/, "bad"],
  [/^(fail|refused|forbidden)$/, "bad"],
];

export function Badge({ of }: { of: string }): VNode {
  const tone = TONES.find(([names]) => names.test(of))?.[1] ?? "";
  return <span class={`badge ${tone}`}>{word(of)}</span>;
}

export function Money({ amount, currency }: { amount: number; currency: string | null }): VNode {
  return <span class="amount">{currency ? formatMoney(amount, currency) : "—"}</span>;
}

export const Time = ({ at }: { at: string }): VNode => <time dateTime={at}>{formatTime(at)}</time>;

/** How long something has waited, or has left. */
export const Clock = ({ at }: { at: string | null }): VNode | null =>
  at ? <time dateTime={at} title={formatTime(at)}>{formatAge(at)}</time> : null;

export const Code = ({ text }: { text: string }): VNode => <span class="code">{text}</span>;

export function linkTo(collection: string, id: string | null, text?: ComponentChildren) {
  return id && <a href={`#/${collection}/${id}`}>{text ?? <Code text={id} />}</a>;
}

export const shortCard = (masked: string | null): string => `•••• ${masked?.slice(-4) ?? ""}`;
