// One card's life, from enrolment to exit, against a running Holdfast on the local chain.
// docs/chain-contracts.md says how to start both. It moves the chain's clock on by the delay.
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { parseArgs } from "node:util";
import { formatUnits } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { fund } from "./tools/local-chain.js";
import { ABI } from "./wallet/abi.js";
import { Holdfast, Refusal } from "./wallet/holdfast.js";
import { Wallet } from "./wallet/wallet.js";

const USDC = 1_000_000n;

const { values: { api = "http://127.0.0.1:8080", link = "127.0.0.1:8583" }, positionals } =
  parseArgs({ options: { api: { type: "string" }, link: { type: "string" } },
    allowPositionals: true });
if (positionals.length !== 2) {
  console.error("usage: example.js CHAIN.json ADMIN.token [--api URL] [--link HOST:PORT]");
  process.exit(2);
}
const [chainText, token] = positionals.map((file) => readFileSync(file, "utf8").trim());
const chain = JSON.parse(chainText);
const holdfast = new Holdfast(api, token);

// The card's program: a rate, and a card on an empty wallet.
await holdfast.request("PUT", "/token-rates/MZN",
  { price: "63.91", spread_bps: 100, valid_seconds: 3600 });
const pan = withCheckDigit(`400001${String(randomInt(1e9)).padStart(9, "0")}`);
const { id: walletId } = await holdfast.post("/wallets", { currency: "MZN" });
const { id } = await holdfast.post("/cards", { pan, expiry: "3512", wallet_id: walletId });
const card = { holdfast, id };
const fundingIs = (isReady) => holdfast.waitFor(`/cards/${id}/funding`, isReady);

// The holder: a key that Holdfast never sees.
const { contracts } = await holdfast.get(`/chains/${chain.name}`);
const account = privateKeyToAccount(generatePrivateKey());
const wallet = await Wallet.connect(chain.rpc[0], account, contracts.issuer);
await fund(chain, wallet.address, 300n * USDC);
await show("A new holder");

// Prepaid: the card spends what is sent to its vault.
const vault = await wallet.enrol(card, chain.name, { strategy: "prepaid" });
await wallet.transfer(vault.address, 50n * USDC);
await fundingIs(({ source }) => source.spendable > 0);
await show("Deposited 50 in the card's vault");
await buy(639_10);
await settled();
const { source: { spendable } } = await holdfast.get(`/cards/${id}/funding`);
await holdfast.post(`/cards/${id}/funding/withdrawals`, { amount: spendable });
await settled();
await show("Bought for MZN 639.10, and withdrew the rest");

// Escrow: the money stays in the wallet until a purchase needs it.
const escrow = await wallet.enrol(card, chain.name, { strategy: "escrow" });
await wallet.approve(100n * USDC);
await wallet.setCap(escrow, 100n * USDC);
await buy(1278_20);
await settled();
await show("Upgraded to escrow, and bought for MZN 1,278.20");
await wallet.approve(0n);

// Cosigner: the money is in a Safe, and Holdfast signs whatever leaves the holds covered.
const safe = await wallet.enrol(card, chain.name, { strategy: "cosigner", cap: 500e6 });
await wallet.transfer(safe.address, 100n * USDC);
await fundingIs(({ source }) => source.spendable > 0);
await buy(1917_30);
await show("Upgraded to a Safe with 100, and bought for MZN 1,917.30");
await settled(); // The deposit is then final too, and only that can be cosigned away.
try {
  await wallet.cosign(card, safe.address, wallet.payment(wallet.address, 100n * USDC));
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.log(`Asked for all 100 back: ${error.errors[0].message}`);
}
await wallet.execute(
  await wallet.cosign(card, safe.address, wallet.payment(wallet.address, 20n * USDC)));
await settled();
await show("Took 20 out of the Safe");

// The exit, which asks Holdfast for nothing.
await wallet.startExit(safe);
const delay = await wallet.client.readContract(
  { address: contracts.issuer, abi: ABI.issuer, functionName: "delay" });
await wallet.client.request({ method: "evm_increaseTime", params: [Number(delay)] });
await wallet.client.request({ method: "evm_mine" });
await wallet.finishExit(safe);
const everything = wallet.payment(wallet.address, await wallet.balance(safe.address));
await wallet.execute(await wallet.sign(safe.address, everything));
await show(`Left alone, ${delay / 86400n} days later`);

/** @param {string} step */
async function show(step) {
  console.log(`${step}. The wallet has ${formatUnits(await wallet.balance(), 6)} USDC.`);
}

/** Waits until all that Holdfast has ordered for the card is in final blocks. */
function settled() {
  return holdfast.waitFor(`/chain-orders?card_id=${id}&open=true`, ({ data }) => !data.length);
}

/**
 * Plays the card network: an ISO 8583 0200 with fields 2, 3, 4, 7, 11 and 49.
 * @param {number} centavos
 */
async function buy(centavos) {
  const digits = (number, length) => String(number).padStart(length, "0");
  const time = new Date().toISOString().replace(/\D/g, "").slice(4, 14);
  const message = `0200722000000000800016${pan}000000${digits(centavos, 12)}${time}` +
    `${digits(randomInt(1e6), 6)}943`;
  const { hostname, port } = new URL(`tcp://${link}`);
  const socket = connect(Number(port), hostname).setEncoding("latin1");
  socket.end(`\0${String.fromCharCode(message.length)}${message}`, "latin1");
  let reply = "";
  await once(socket.on("data", (part) => (reply += part)), "end");
  const code = reply.slice(-5, -3); // Field 39, which only 49 follows.
  if (code !== "00") throw new Error(`the purchase was declined with ${code}`);
}

/** @param {string} body 15 digits */
function withCheckDigit(body) {
  const doubled = [...body].map((digit, at) => digit * (2 - (at % 2))).join("");
  return body + ((1000 - [...doubled].reduce((sum, digit) => sum + Number(digit), 0)) % 10);
}
