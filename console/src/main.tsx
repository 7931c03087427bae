import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { get, post } from "./api/client";
import { credentials, forget, keep, SIGNED_OUT } from "./api/credentials";
import { finishSignIn, signOut } from "./api/oidc";
import type { Api } from "./api/types";
import { currentLanguage, say, setLanguage } from "./language/language";
import { SearchBox } from "./office/search";
import { office } from "./office/site";
import { describe } from "./parts/loading";
import { narrowed, WithAccount } from "./portal/account";
import { portal } from "./portal/site";
import { Door } from "./shell/door";
import { Shell } from "./shell/shell";
import "./styles/index.css";

/** A link that signs in has its token after the #, which no server sees. */
const linkedToken = (): string | undefined => /^#token=([\w.-]+)$/.exec(location.hash)?.[1];

function takeLinkedToken(): void {
  const token = linkedToken();
  if (!token) return;
  history.replaceState(null, "", "#/");
  const question = say(
    "This link signs in as someone else. Follow it?",
    "Esta ligação entra como outra pessoa. Quer segui-la?",
  );
  if ((credentials()?.token ?? token) === token || confirm(question)) keep({ token });
}

async function leave({ permissions }: Api["Me"]): Promise<void> {
  if (permissions.includes("use_phone")) await post("/sign-out").catch(() => undefined);
  signOut();
}

function App(): VNode | null {
  const [me, setMe] = useState<Api["Me"]>();
  const [isStarting, setStarting] = useState(true);
  const [fault, setFault] = useState("");
  const [, redraw] = useState(currentLanguage());

  const enter = async () => {
    setFault("");
    const found = await get<Api["Me"]>("/me");
    if (found.account_id || found.permissions.includes("read")) return setMe(found);
    forget();
    throw new Error(say("This role has no pages here.", "Esta função não tem páginas aqui."));
  };
  useEffect(() => {
    addEventListener(SIGNED_OUT, () => setMe(undefined));
    finishSignIn()
      .then(() => (credentials() ? enter() : undefined))
      .catch((error: unknown) => setFault(describe(error)))
      .finally(() => setStarting(false));
  }, []);
  useEffect(() => {
    document.documentElement.lang = currentLanguage();
  });

  const other = currentLanguage() === "en" ? "pt" : "en";
  const language = (
    <button
      type="button"
      lang={other}
      onClick={() => {
        setLanguage(other);
        redraw(other);
      }}
    >
      {say("Português", "English")}
    </button>
  );
  if (!me) return isStarting ? null : <Door enter={enter} fault={fault} language={language} />;
  const buttons = (
    <>
      {language}
      <button onClick={() => leave(me)}>{say("Sign out", "Sair")}</button>
    </>
  );
  if (!me.account_id) {
    return (
      <Shell me={me} site={office()}>
        <SearchBox />
        <span class="soft wide">{me.token?.name}</span>
        {buttons}
      </Shell>
    );
  }
  return (
    <WithAccount>
      {(account) => (
        <Shell me={narrowed(me, account)} site={portal(account)}>
          <b class="grow wide">{account.name}</b>
          {buttons}
        </Shell>
      )}
    </WithAccount>
  );
}

takeLinkedToken();
// Only a new page takes the token: this one lives on until the reload, and would ask with it.
addEventListener("hashchange", (event) => {
  if (!linkedToken()) return;
  event.stopImmediatePropagation();
  location.reload();
});
render(<App />, document.body.appendChild(document.createElement("div")));
