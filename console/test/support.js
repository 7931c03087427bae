import assert from "node:assert/strict";
import { journey, scene } from "./browser.js";

await journey(async ({ page, press, follow, see, confirm, inspect, expectRefusal }) => {
  const search = async (text) => {
    await page.keyboard.press("/");
    await page.keyboard.type(text);
    await page.keyboard.press("Enter");
  };
  await page.goto(`${scene.url}/console/`);
  await page.getByLabel("Token").fill("wrong");
  expectRefusal();
  await press("Sign in");
  await see("The token is not valid.");
  await inspect("sign-in");
  await page.getByLabel("Token").fill(scene.support);
  await page.keyboard.press("Enter");
  await see("Declines since the server started");
  assert.deepEqual(await page.getByRole("navigation").getByRole("listitem").allInnerTexts(), [
    "Overview",
    "Transactions",
    "Cards",
    "Customers",
    "Second approvals",
    "Disputes",
    "Clearing files",
    "Programs",
    "Tariffs",
    "Channels",
    "Rules",
    "Partners",
    "API reference",
  ]);

  // "Why was my card declined?"
  await search(scene.card.slice(-4));
  await follow(`•••• ${scene.card.slice(-4)}`);
  await see(scene.hostile);
  await follow("Overview");
  // A new page takes the focus, so keys that are typed before it comes are lost.
  await see("Declines since the server started");
  await search(scene.card.replace(/(....)/g, "$1 "));
  await see(scene.hostile);
  await inspect("card");
  assert.ok(!page.url().includes(scene.card));
  await follow("2,500.00 MZN");
  await see("The available balance is too low.");
  await see("Freeze card");
  await inspect("declined");
  await press("Freeze card");
  await inspect("question");
  await press("Confirm");
  await see("Unfreeze card");
  await press("Português");
  await see("O saldo disponível não é suficiente.");
  await inspect("portuguese");
  await press("English");

  await follow("Transactions");
  await page.getByLabel("Status").selectOption("posted");
  await follow("120.00 MZN");
  await see("The network presented it in a clearing file.");
  await inspect("transaction");
  await follow(/^wal_/);
  await see("9,007,199,254.99 MZN");
  await inspect("wallet");
  for (const [text, found] of [
    [scene.approvalCode.toLowerCase(), "120.00 MZN"],
    ["client 17", "Rosa Machava"],
    [scene.reference, "120.00 MZN"],
    ["machá ROS", "Rosa Machava"],
    ["onerror img", "10.00 MZN"],
    ["rosa", "Rosa Machava"],
  ]) {
    await search(text);
    await page.getByRole("main").getByText(text, { exact: true }).first().waitFor();
    await see(found);
  }
  await inspect("search");
  await follow("Rosa Machava");
  await see("client 17");
  await inspect("customer");

  await follow("Cards");
  await press("Next");
  await see("Holder 0");
  await press("Previous");
  await see("Holder 29");
  await inspect("cards");
  await follow("•••• ");
  await confirm("Report stolen");
  await see("Report stolen: done.");
  for (const name of ["Customers", "Transactions"]) {
    await follow(name);
    await page.getByRole("heading", { name }).waitFor();
    await inspect(name.toLowerCase());
  }
  await search("nobody");
  await see("Nothing was found.");
  expectRefusal();
  await page.getByRole("searchbox").fill(`txn_${"a".repeat(21)}`);
  await page.keyboard.press("Enter");
  await see("It was not found.");
  await page.goto(`${scene.url}/console/#/audit`);
  await see("Your role has no such page");
  await press("Sign out");
  await page.reload();
  await page.getByLabel("Token").waitFor();
});
