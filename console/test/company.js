// A company and its reviewer, both by OpenID Connect.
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
    confirm,
    download,
    smsCode,
    inspect,
    loseReply,
    expectRefusal,
  }) => {
    const logIn = async (Login) => {
      await press("Continue with your account");
      await fill({ Login });
      await press("Log in");
    };
    const changeTo = async (login) => {
      await press("Sign out");
      await press("Log out");
      await logIn(login);
    };
    const token = () =>
      page.evaluate(() => JSON.parse(sessionStorage["holdfast.credentials"]).token);
    const upload = async (label) => {
      await fill({ [label]: { path: scene.picture } }, page.locator(".field:has([type=file])"));
      await page.locator("label", { hasText: label }).getByText("Received").waitFor();
    };
    const sendForReview = async () => {
      await confirm("Send for review");
      await see("We are looking at your application.");
    };

    await page.goto(`${scene.url}/console/?state=forged&code=stolen`);
    await see("this sign-in was not begun here");
    await inspect("sign-in-oidc");
    await logIn("castanhas");
    await see("Your company");
    assert.equal(page.url(), `${scene.url}/console/`);
    const first = await token();

    expectRefusal();
    await fill({ "Legal name": "Castanhas, Lda", NUIT: "499 990 023", NIB: "0001" });
    await press("Save");
    await seeFault("NUIT", "check digit");
    await seeFault("NIB", "21 digits");
    await inspect("company-faults");
    await press("Português");
    await seeFault("NUIT", "O número está errado.");
    await press("English");
    await fill({
      NUIT: "499 990 022",
      NIB: scene.nib,
      Alvará: "123/2020",
      Boletim: "III, 45",
      Phone: "84 111 0001",
    });
    await press("Save");
    await see("The details are saved.");
    expectRefusal();
    await fill({ Selfie: { path: scene.notAPicture } });
    await seeFault("Selfie", "PNG");
    for (const label of ["Alvará", "Business registration", "Selfie", "Bank statement"])
      await upload(label);
    expectRefusal();
    await confirm("Send for review");
    await seeFault("Tax certificate", /./);
    await upload("Tax certificate");
    await sendForReview();
    await inspect("company-in-review");
    assert.notEqual(await token(), first);

    await changeTo("rita:holdfast-reviewer");
    await open("Applications");
    await follow("Castanhas");
    await confirm("Ask for a change", { "Of what": "Selfie", "What is wrong": "Too dark" });
    await see("Ask for a change: done.");
    await changeTo("castanhas");
    await seeFault("Selfie", "Too dark");
    await sendForReview();
    await changeTo("rita:holdfast-reviewer");
    await open("Applications");
    await follow("Castanhas");
    await confirm("Approve");
    await see("Approve: done.");

    await changeTo("castanhas");
    await open("Collection requests");
    await confirm("Import a CSV", { File: { path: scene.invoices } });
    await see("New requests: 2");
    await confirm("New request", { Amount: "150000", Description: scene.hostile });
    await see("Code to scan");
    await see(scene.hostile);
    // The test pays it meanwhile.
    await page.locator(".heading").getByText("Paid").waitFor();
    await open("Payments");
    await confirm("Refund", { Amount: "100" });
    await see("Refund: done.");
    await open("Payouts");
    await press("Pay out now");
    await fill({ Amount: "900" });
    await see("900.00 MZN");
    // The payout is made, and its reply is lost. Confirming again must not make another.
    await loseReply("**/merchant-payouts");
    expectRefusal();
    await press("Confirm");
    await see("It may have gone through.");
    await press("Confirm");
    await follow("900.00 MZN");
    assert.match(String(await download("CSV")), /150000\.00/);
    await open("Payouts");
    await confirm("Change", { "How often": "Weekly" });
    await see("Change: done.");
    expectRefusal();
    await confirm("Pay out now", { Amount: "60000", To: `Bank account …${scene.nib.slice(-4)}` });
    await see("For so much, we must see your face.");
    await see("The camera could not be opened here.");
    await press("Cancel");

    await open("Payment methods");
    await press("Link a method");
    await fill({ Partner: "SIMORede: Debit card" });
    await see("Name on the card");
    await inspect("link-method");
    expectRefusal();
    await fill(
      { Partner: "M-Pesa: Mobile wallet", Phone: "82 123 0009" },
      page.getByRole("dialog"),
    );
    await press("Confirm");
    await seeFault("Phone", /./);
    await fill({ Phone: "84 123 0009" }, page.getByRole("dialog"));
    await press("Confirm");
    await confirm("Enter the code", { Code: await smsCode("258841230009") });
    await page.locator("section", { hasText: "Mobile wallet" }).getByText("Active").waitFor();
  },
);
