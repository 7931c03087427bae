import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { get, hasToken, keepToken, SIGNED_OUT, signOut } from "./api/client";
import type { Api } from "./api/types";
import { currentLanguage, say, setLanguage } from "./language/language";
import { Heading, Panel } from "./parts/display";
import { describe } from "./parts/loading";
import { Shell } from "./shell/shell";
import "./style.css";

function App(): VNode | null {
  const [me, setMe] = useState<Api["Me"]>();
  const [isAsking, setAsking] = useState(hasToken());
  const [fault, setFault] = useState("");
  const [, redraw] = useState(currentLanguage());

  const enter = () => get<Api["Me"]>("/me").then((found) => {
    const isStaff = found.permissions.includes("read");
    setFault(isStaff ? "" : say("This token is not staff's.", "Este token não é de um operador."));
    if (isStaff) setMe(found);
    else signOut();
  }, (error: unknown) => setFault(describe(error))).finally(() => setAsking(false));

  useEffect(() => {
    addEventListener(SIGNED_OUT, () => setMe(undefined));
    if (hasToken()) void enter();
  }, []);
  useEffect(() => {
    document.documentElement.lang = currentLanguage();
  });

  const other = currentLanguage() === "en" ? "pt" : "en";
  const language = (
    <button type="button" lang={other} onClick={() => {
      setLanguage(other);
      redraw(other);
    }}>{say("Português", "English")}</button>
  );
  if (me) return <Shell me={me} language={language} />;
  return isAsking ? null : (
    <main class="door">
      <Panel>
        <Heading title={say("Sign in", "Entrar")}>{language}</Heading>
        <form class="stack" onSubmit={(event) => {
          event.preventDefault();
          keepToken(String(new FormData(event.currentTarget).get("token")).trim());
          void enter();
        }}>
          <label>Token<input name="token" type="password" autocomplete="off" required /></label>
          {fault && <p class="fault" role="alert">{fault}</p>}
          <button class="primary">{say("Sign in", "Entrar")}</button>
        </form>
      </Panel>
    </main>
  );
}

// A link that signs in has its token after the #, which no server sees.
const linked = /^#token=([\w.-]+)$/.exec(location.hash)?.[1];
if (linked) {
  keepToken(linked);
  history.replaceState(null, "", "#/");
}
render(<App />, document.body.appendChild(document.createElement("div")));
