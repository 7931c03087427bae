// Gives accounts on the local chain 10 ether each, and test USDC if asked.
// usage: node contracts/tools/fund.js CHAIN.json [--usdc AMOUNT] ADDRESS...
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { isAddress, parseUnits } from "viem";
import { fund } from "./local-chain.js";

const { values: { usdc = "0" }, positionals: [file, ...accounts] } =
  parseArgs({ options: { usdc: { type: "string" } }, allowPositionals: true });
if (!accounts.length || !accounts.every((account) => isAddress(account))) {
  console.error("usage: fund.js CHAIN.json [--usdc AMOUNT] ADDRESS...");
  process.exit(2);
}
const settings = JSON.parse(readFileSync(file, "utf8"));
for (const account of accounts) await fund(settings, account, parseUnits(usdc, 6));
