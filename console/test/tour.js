// Opens every page of the demo, from the links that it prints.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { journey, scene } from "./browser.js";

const DATA = "main :is(tbody tr, .facts, .sums, .figure, details, input[value])";

await journey(async ({ page, press, follow, see, inspect }) => {
  const look = async (name) => {
    await page.getByRole("heading", { level: 1 }).waitFor();
    await page.waitForLoadState("networkidle");
    await inspect(name);
    assert.deepEqual(await page.getByRole("alert").allInnerTexts(), [], name);
    assert.ok(name === "simulator" || (await page.locator(DATA).count()) > 0, `${name} is empty`);
  };
  const tour = async (prefix) => {
    const links = page.getByRole("navigation").getByRole("listitem").getByRole("link");
    await links.first().waitFor();
    for (const link of await links.all()) {
      await link.click();
      await page.locator("nav [aria-current]", { hasText: await link.innerText() }).waitFor();
      const name = (await link.getAttribute("href")).slice(2);
      await look(prefix + (name || "home"));
      const one = page.locator(`main a[href^="#/${name}/"]`).first();
      if ((await one.count()) === 0) continue;
      await one.click();
      await page.waitForURL(`**/#/${name}/*`);
      await look(`${prefix}${name}-one`);
    }
  };
  await page.goto(scene.office);
  await see(/^[\d.]+ ms$/);
  await tour("");

  await follow("Flows");
  await page.getByRole("link", { name: "Bank deposits" }).waitFor();
  await see("Customers' wallets");
  await follow("Reconciliation");
  await see("Agrees");
  await follow("Fiduciary position");
  // 6,000.00 went to the bank, and 1,500.00 came from it.
  await see("4,500.00 MZN");
  await press("Português");
  await follow("Intercâmbio");
  await see("Intercâmbio bruto");
  await inspect("interchange-portuguese");
  await press("English");

  // On a slow network the office's page lives on, and must not use the merchant's token.
  await page.route("**/console/", (route) => pause(1000).then(() => route.continue()), {
    times: 1,
  });
  await page.goto(scene.merchant);
  await see("Your sticker");
  await tour("portal-");
  await page.goto(scene.newcomer);
  await see("Your company");

  page.removeAllListeners("dialog");
  const declined = page.waitForEvent("dialog").then((question) => question.dismiss());
  await Promise.all([declined, page.goto(scene.office)]);
  await see("Your company");
  assert.ok(!page.url().includes("token="));
});
