import assert from "node:assert/strict";
import { journey, scene } from "./browser.js";

await journey(
  async ({
    page,
    press,
    follow,
    open,
    see,
    seeFault,
    fill,
    signIn,
    confirm,
    inspect,
    loseReply,
    expectRefusal,
  }) => {
    const change = async (name, typed) => {
      await confirm(name, typed);
      await page.getByRole("dialog").waitFor({ state: "detached" });
    };
    await signIn(scene.owner);
    await open("Programs");
    expectRefusal();
    await confirm("New program", {
      ID: "Not a slug",
      Name: "Gold",
      "BIN ranges": "510000-510099/16",
    });
    await seeFault("ID", "must");
    await fill({ ID: "gold" }, page.getByRole("dialog"));
    await press("Confirm");
    await follow("Gold");
    await change("Change", { "PIN tries": "5" });

    await open("Tariffs");
    await see("Every flow is free.");
    await change("Set a tariff", {
      Flow: "Transfer",
      "Fixed commission": "2,94",
      "Stamp tax": "2",
      Bands: "100; 1; 0",
    });
    await change("Change", { Maximum: "50" });
    await see("Above: 2.94 MZN, max. 50.00 MZN");

    await open("Channels");
    await change("New system wallet", { Name: "Agents", Kind: "Source" });
    await change("Allocate", { Amount: "1 000 000" });
    await see("1,000,000.00 MZN");
    await change("New channel", { Name: "Shops", Flow: "Retail cash in" });
    await change("Disable");
    await see("Disabled");

    await open("Rules");
    await press("New rule");
    await inspect("new-rule");
    await fill(
      { Name: "Small only", Kind: "Amount limit", "Largest amount": "50" },
      page.getByRole("dialog"),
    );
    await press("Confirm");
    await press("Run it");
    await see("1 · 100.00 MZN");
    await inspect("back-test");
    await fill({ "Largest amount": "5" });
    await press("Run it");
    await see("2 · 110.00 MZN");
    await change("Change", { Mode: "Active" });

    await open("Webhooks");
    await confirm("New endpoint", { URL: scene.listener });
    await see(/^whsec_/);
    await inspect("secret");
    await press("Close");

    await open("Simulator");
    await change("Send a message", { Card: scene.card.slice(-4), Amount: "60" });
    await see("Declined");
    await loseReply("**/simulate");
    expectRefusal();
    await confirm("Send a message", {
      Card: scene.card.slice(-4),
      Amount: "40",
      Merchant: "Café São João",
    });
    await see("It may have gone through.");
    await press("Confirm");
    await see("Approved");
    assert.ok(!(await page.content()).includes(scene.card));
    await change("Follow it up", { Event: "Increment", Amount: "5" });
    await change("Follow it up", { Event: "Repeat" });
    await change("Follow it up", { Event: "Partial reversal", Amount: "30" });
    await see("0430");
    await inspect("simulated");
    await follow(/^Card$/);
    await follow("30.00 MZN");
    await see("Reversal");

    await open("Webhooks");
    await follow(scene.listener);
    await see("Failing");
    await see("Waiting");

    await open("API reference");
    await fill({ Filter: "post rules backtest" });
    await page.getByText("/v1/rules/backtest").click();
    await see("would_decline");
    await inspect("route");

    await open("Operators");
    await confirm("New token", { Name: "Auditor", Role: "Viewer" });
    const secret = await page.locator(".secret").innerText();
    await press("Close");
    await signIn(secret);
    await open("Rules");
    await follow("Small only");
    await see("Terms");
    assert.equal(await page.getByRole("main").getByRole("button").count(), 0);
    await signIn(scene.owner);
    await open("Operators");
    await change("Revoke");
    expectRefusal();
    await signIn(secret);
    await see("The token is not valid.");
  },
);
