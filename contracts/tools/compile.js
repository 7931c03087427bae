// Compiles src/ into compiled/, which is committed so that building Holdfast needs no npm.
// usage: node contracts/tools/compile.js
import { readFileSync, writeFileSync } from "node:fs";
import solc from "solc";
import { isProgram } from "./program.js";

const root = new URL("../", import.meta.url);

/** The contracts that a transaction deploys, each with its source. */
export const DEPLOYED = {
  CardIssuer: "src/CardIssuer.sol",
  TestToken: "src/testing/TestToken.sol",
};

const SETTINGS = {
  evmVersion: "cancun",
  optimizer: { enabled: true, runs: 200 },
  // With no hash of the sources in it, the code does not change when a comment does.
  metadata: { appendCBOR: false },
  outputSelection: {
    "*": { "*": ["abi"] },
    ...Object.fromEntries(
      Object.entries(DEPLOYED).map(([name, path]) => [path, { [name]: ["evm.bytecode.object"] }])),
  },
};

/** @param {string} path */
function source(path) {
  const file = new URL(path.startsWith("@") ? `node_modules/${path}` : path, root);
  return { content: readFileSync(file, "utf8") };
}

/**
 * Throws on any error or warning.
 * @returns {Record<string, {abi: import("viem").Abi, code?: string}>} by contract; the creation
 *   code, in hex with no 0x, is there only for those in DEPLOYED
 */
export function compile() {
  const sources = Object.fromEntries(Object.values(DEPLOYED).map((path) => [path, source(path)]));
  const input = JSON.stringify({ language: "Solidity", sources, settings: SETTINGS });
  const { errors = [], contracts } = JSON.parse(
    solc.compile(input, { import: (path) => ({ contents: source(path).content }) }));
  const faults = errors.filter(
    (error) => error.severity === "error" || !error.sourceLocation?.file.startsWith("@"));
  if (faults.length) throw new Error(faults.map((fault) => fault.formattedMessage).join("\n"));
  return Object.fromEntries(Object.values(contracts).flatMap(Object.entries)
    .map(([name, { abi, evm }]) => [name, { abi, code: evm?.bytecode.object }]));
}

if (isProgram(import.meta.url)) {
  const compiled = compile();
  for (const name of Object.keys(DEPLOYED)) {
    writeFileSync(new URL(`compiled/${name}.hex`, root), `${compiled[name].code}\n`);
    console.log(`compiled/${name}.hex: ${compiled[name].code.length / 2} bytes`);
  }
}
