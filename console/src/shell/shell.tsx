import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { signOut } from "../api/client";
import type { Api } from "../api/types";
import { say } from "../language/language";
import { ApplicationPage } from "../pages/applications";
import { ApprovalPage } from "../pages/approvals";
import { Audit } from "../pages/audit";
import { CardPage, Cards } from "../pages/cards";
import { CustomerPage, Customers, WalletPage } from "../pages/customers";
import { Overview } from "../pages/overview";
import { queues, type Destination } from "../pages/queues";
import { TransactionPage, Transactions } from "../pages/transactions";
import { Heading } from "../parts/display";
import { describe } from "../parts/loading";
import { SessionContext, useSession } from "../parts/session";
import { find } from "./find";

const sections = (): [string, Destination[]][] => [
  [say("Activity", "Actividade"), [
    { name: "", title: say("Overview", "Resumo"), permission: "read", Page: Overview },
    { name: "transactions", title: say("Transactions", "Transacções"), permission: "read",
      Page: Transactions },
    { name: "cards", title: say("Cards", "Cartões"), permission: "read", Page: Cards },
    { name: "customers", title: say("Customers", "Clientes"), permission: "read", Page: Customers },
    { name: "audit", title: say("Audit trail", "Auditoria"), permission: "read_audit",
      Page: Audit },
  ]],
  [say("Queues", "Filas"), queues()],
];

const PAGES_OF_ONE = new Map<string, (props: { id: string }) => VNode>([
  ["transactions", TransactionPage], ["cards", CardPage], ["customers", CustomerPage],
  ["wallets", WalletPage], ["applications", ApplicationPage], ["approvals", ApprovalPage],
]);

function Content({ name, id }: { name: string; id: string }): VNode {
  const { may } = useSession();
  const One = PAGES_OF_ONE.get(name);
  // An id goes into a request's path, so a link can put nothing else there.
  if (One && /^\w+$/.test(id)) return <One key={id} id={id} />;
  const place = sections().flatMap(([, places]) => places).find((each) => each.name === name);
  if (place && !id && may(place.permission)) return <place.Page />;
  return <Heading title={say("Your role has no such page", "A sua função não tem esta página")} />;
}

function Search(): VNode {
  const { announce } = useSession();
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focus = (event: KeyboardEvent) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      box.current?.focus();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  const search = async (form: HTMLFormElement) => {
    const text = box.current?.value.trim();
    const page = text && await find(text);
    if (!page) return announce(say("Nothing was found.", "Nada foi encontrado."));
    form.reset();
    location.hash = `#/${page}`;
  };
  return (
    <form role="search" onSubmit={(event) => {
      event.preventDefault();
      search(event.currentTarget).catch((error: unknown) => announce(describe(error)));
    }}>
      <input ref={box} type="search" autocomplete="off" aria-label={say("Search", "Pesquisar")}
             placeholder={say("Card number, phone, reference or id",
                              "Número do cartão, telefone, referência ou ID")} />
    </form>
  );
}

function Menu({ current, isOpen }: { current: string; isOpen: boolean }): VNode {
  const { may } = useSession();
  return (
    <nav class={isOpen ? "open" : ""}>
      <a class="brand" href="#/"><img src="/console/icon.svg" alt="" width={24} />Holdfast</a>
      {sections().map(([title, places]) => <>
        <p>{title}</p>
        <ul>
          {places.filter((place) => may(place.permission)).map(({ name, title }) => (
            <li>
              <a href={`#/${name}`} aria-current={name === current ? "page" : undefined}>{title}</a>
            </li>
          ))}
        </ul>
      </>)}
    </nav>
  );
}

export function Shell({ me, language }: { me: Api["Me"]; language: ComponentChildren }): VNode {
  const [hash, setHash] = useState(location.hash);
  const [news, announce] = useState("");
  const [isMenuOpen, setMenuOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    const follow = () => {
      setHash(location.hash);
      announce("");
      setMenuOpen(false);
      main.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [, name = "", id = ""] = hash.split("/");
  const may = (permission: string) => me.permissions.includes(permission);
  return (
    <SessionContext.Provider value={{ may, tokenId: me.token?.id ?? "", announce }}>
      <div class="shell">
        <Menu current={name} isOpen={isMenuOpen} />
        <header>
          <button class="menu" aria-expanded={isMenuOpen} onClick={() => setMenuOpen(!isMenuOpen)}>
            Menu
          </button>
          <Search />
          <span class="soft wide">{me.token?.name}</span>
          {language}
          <button onClick={signOut}>{say("Sign out", "Sair")}</button>
        </header>
        <main ref={main} tabIndex={-1}>
          <p role="status" class={news ? "notice" : "unseen"}>{news}</p>
          <Content name={name} id={id} />
        </main>
      </div>
    </SessionContext.Provider>
  );
}
