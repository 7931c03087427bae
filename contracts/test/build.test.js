import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { DEPLOYED, compile } from "../tools/compile.js";
import { creationCode } from "../tools/local-chain.js";
import { ABI } from "../wallet/abi.js";

const compiled = compile();

test("the committed code is what the sources compile to", () => {
  for (const name of Object.keys(DEPLOYED)) {
    assert.ok(creationCode(name) === `0x${compiled[name].code}`,
      `${name}.hex is stale: run node contracts/tools/compile.js`);
  }
});

test("the issuer and its eight arguments are within the limit of EIP-3860", () => {
  assert.ok(compiled.CardIssuer.code.length / 2 + 8 * 32 <= 49152);
});

test("all that the wallet's ABI names is in the sources", () => {
  const types = (list = []) => list.map(({ type, indexed }) => type + (indexed ? " indexed" : ""));
  const shape = ({ type, name = "", inputs, outputs }) =>
    `${type} ${name}(${types(inputs)}) (${types(outputs)})`;
  const errors = Object.values(compiled).flatMap(({ abi }) => abi)
    .filter(({ type }) => type === "error");
  for (const [part, abi] of Object.entries(ABI)) {
    const own = compiled[`Card${part[0].toUpperCase()}${part.slice(1)}`].abi;
    const known = [...own, ...errors].map(shape);
    assert.deepEqual(abi.map(shape).filter((item) => !known.includes(item)), [], part);
  }
});

// anvil's packages ask for Node.js 20, though they are native programs. On Debian 12's Node.js 18,
// npm would leave them out and say nothing.
test("the lock file asks no version of Node.js for anvil", () => {
  const { packages } = JSON.parse(readFileSync(new URL("../package-lock.json", import.meta.url)));
  const demanding = Object.keys(packages)
    .filter((name) => name.includes("@foundry-rs/anvil-") && packages[name].engines);
  assert.deepEqual(demanding, [], "delete their engines from package-lock.json");
});
