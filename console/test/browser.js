// Drives Chromium. Whatever a journey looks at must have no error and no serious axe finding.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** What tests/browser/ has set up. */
export const scene = JSON.parse(process.env.SCENE);

export const SIZES = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 844 } };

/** `flags` are Chromium's. */
export async function journey(run, flags = []) {
  const browser = await chromium.launch({
    executablePath: process.env.PATH.split(delimiter)
      .map((folder) => join(folder, "chromium"))
      .find(existsSync),
    args: ["--disable-gpu", "--disable-quic", ...flags],
  });
  try {
    const page = await browser.newPage({ viewport: SIZES.desktop, locale: "en-GB" });
    page.setDefaultTimeout(1000 * Number(process.env.STEP_SECONDS ?? 120));
    const errors = [];
    let refusals = 0;
    page.on("dialog", (question) => question.accept());
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (line) => {
      const isRefusal = line.text().startsWith("Failed to load resource") && refusals-- > 0;
      if (line.type() === "error" && !isRefusal)
        errors.push(`${line.location().url}: ${line.text()}`);
    });
    page.on("request", (request) => {
      const isOwn = [scene.url, scene.provider].some((url) => url && request.url().includes(url));
      if (!isOwn) errors.push(`it loaded ${request.url()}`);
    });
    await run({ page, ...stepsOn(page), expectRefusal: () => void (refusals = 1) }).catch(
      async (error) => {
        console.error(errors, await page.locator("body").innerText());
        throw error;
      },
    );
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
  }
}

function stepsOn(page) {
  const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
  const see = (text) => page.getByText(text).locator("visible=true").first().waitFor();
  /** By label: a text, an option's text, a tick, or a file's `path`. */
  const fill = async (typed, within = page) => {
    for (const [label, value] of Object.entries(typed)) {
      const control = within.getByLabel(label).first();
      if (value === true) await control.check();
      else if (value.path) await control.setInputFiles(value.path);
      else if (await control.evaluate((it) => it.tagName === "SELECT"))
        await control.selectOption({ label: value });
      else await control.fill(value);
    }
  };
  return {
    press,
    see,
    fill,
    follow: (name) => page.getByRole("link", { name }).first().click(),

    async open(name) {
      const menu = page.getByRole("button", { name: "Menu" });
      await page.getByRole("main").waitFor();
      if (await menu.isVisible()) await menu.click();
      await page.getByRole("navigation").getByRole("link", { name, exact: true }).click();
    },

    async search(text) {
      await page.getByRole("searchbox").fill(text);
      await page.keyboard.press("Enter");
    },

    /** Sees a fault that is tied to this field. */
    async seeFault(label, text) {
      const field = page.locator(".field", { has: page.getByLabel(label) });
      await field.getByRole("alert").filter({ hasText: text }).first().waitFor();
    },

    async download(name) {
      const [saved] = await Promise.all([page.waitForEvent("download"), press(name)]);
      return readFileSync(await saved.path());
    },

    /** The code in the newest SMS, once there are so many. */
    async smsCode(phone, count = 1) {
      for (;;) {
        const { messages } = await (await fetch(`${scene.sandbox}/phones/${phone}`)).json();
        const codes = messages.flatMap(({ text }) => text.match(/\b\d{6}\b/) ?? []);
        if (codes.length >= count) return codes.at(-1);
        await page.waitForTimeout(100);
      }
    },

    /** The next such request is carried out, and its reply never comes. */
    async loseReply(pattern) {
      await page.route(pattern, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    },

    async signIn(token) {
      await page.goto("about:blank");
      await page.goto(`${scene.url}/console/#token=${token}`);
    },

    async confirm(name, typed = {}) {
      await press(name);
      await fill(typed, page.getByRole("dialog"));
      await press("Confirm");
    },

    /** With SCREENSHOTS set to a folder, it leaves a picture of each size there. */
    async inspect(name) {
      await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
      await page.evaluate(axe.source);
      const before = page.viewportSize();
      for (const size of ["phone", "desktop"]) {
        await page.setViewportSize(SIZES[size]);
        const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
        assert.deepEqual(
          violations
            .filter(({ impact }) => /serious|critical/.test(impact))
            .map(({ id, nodes }) => `${name}, ${size}: ${id} in ${nodes[0].html}`),
          [],
        );
        assert.equal(
          await page.evaluate(() => document.documentElement.scrollWidth),
          SIZES[size].width,
          `${name} is too wide for a ${size}`,
        );
        const folder = process.env.SCREENSHOTS;
        if (folder)
          await page.screenshot({ path: join(folder, `${name}-${size}.png`), fullPage: true });
      }
      await page.setViewportSize(before);
    },
  };
}
