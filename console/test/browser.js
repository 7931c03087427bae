// Drives Chromium. Whatever a journey looks at must have no error and no serious axe finding.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** What tests/browser/ has set up. */
export const scene = JSON.parse(process.env.SCENE);

const SIZES = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 844 } };

export async function journey(run) {
  const browser = await chromium.launch({
    executablePath: process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"))
      .find(existsSync),
    args: ["--disable-gpu", "--disable-quic"],
  });
  try {
    const page = await browser.newPage({ viewport: SIZES.desktop, locale: "en-GB" });
    const errors = [];
    let refusals = 0;
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (line) => {
      const isRefusal = line.text().startsWith("Failed to load resource") && refusals-- > 0;
      if (line.type() === "error" && !isRefusal) errors.push(line.text());
    });
    page.on("request", (request) => {
      if (!request.url().includes(scene.url)) errors.push(`it loaded ${request.url()}`);
    });
    await run({ page, ...stepsOn(page), expectRefusal: () => void (refusals = 1) });
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
  }
}

function stepsOn(page) {
  const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
  return {
    press,
    follow: (name) => page.getByRole("link", { name }).first().click(),
    see: (text) => page.getByText(text).first().waitFor(),

    async signIn(token) {
      await page.goto("about:blank");
      await page.goto(`${scene.url}/console/#token=${token}`);
    },

    async confirm(name, typed = {}) {
      await press(name);
      for (const [label, text] of Object.entries(typed)) await page.getByLabel(label).fill(text);
      await press("Confirm");
    },

    /** With SCREENSHOTS set to a folder, it leaves a picture of each size there. */
    async inspect(name) {
      await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
      await page.evaluate(axe.source);
      for (const size of ["phone", "desktop"]) {
        await page.setViewportSize(SIZES[size]);
        const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
        assert.deepEqual(violations.filter(({ impact }) => /serious|critical/.test(impact))
          .map(({ id, nodes }) => `${name}, ${size}: ${id} in ${nodes[0].html}`), []);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth),
                     SIZES[size].width, `${name} is too wide for a ${size}`);
        const folder = process.env.SCREENSHOTS;
        if (folder) await page.screenshot({ path: join(folder, `${name}-${size}.png`) });
      }
    },
  };
}
