// Runs anvil on 127.0.0.1 with Safe 1.4.1 and a test token, until it is interrupted. It prints one
// line of JSON, whose keys are those of a [[chain]] table. `owner` is unlocked at the node, and may
// mint the token, pause it and blacklist with it.
// usage: node contracts/tools/local-chain.js [--block-time SECONDS] [--port PORT]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { getAddress, parseAbi, parseEther, toHex } from "viem";
import { connectTo, mined } from "../wallet/wallet.js";
import { isProgram } from "./program.js";

/**
 * @typedef {import("viem").Address} Address
 * @typedef {{name: string, chain_id: number, rpc: string[], token: Address, offramp: Address,
 *   owner: Address, safe_singleton: Address, safe_factory: Address}} Settings
 */

const require = createRequire(import.meta.url);
const MINT = parseAbi(["function mint(address to, uint256 amount)"]);

/** @param {string} name of a file in compiled/ */
export function creationCode(name) {
  return `0x${readFileSync(new URL(`../compiled/${name}.hex`, import.meta.url), "ascii").trim()}`;
}

/**
 * @param {string} path of a contract among Safe's sources, with no extension
 * @returns {{abi: import("viem").Abi, bytecode: import("viem").Hex}}
 */
export function safeArtifact(path) {
  const file = `${path}.sol/${path.split("/").pop()}.json`;
  return require(`@safe-global/safe-contracts/build/artifacts/contracts/${file}`);
}

/**
 * Gives an account gas and test tokens.
 * @param {{rpc: string[], token: Address, owner: Address}} settings of a local chain
 * @param {Address} account
 * @param {bigint} amount in the token's minor unit
 */
export async function fund({ rpc, token, owner }, account, amount) {
  const client = connectTo(rpc[0], owner);
  await client.request({ method: "anvil_setBalance", params: [account, toHex(parseEther("10"))] });
  if (!amount) return;
  const mint = { address: token, abi: MINT, functionName: "mint", args: [account, amount] };
  await mined(client, await client.writeContract({ ...mint, chain: null }));
}

/** The package's own command is a wrapper, which would leave this running when it is killed. */
function nativeAnvil() {
  const platform = `${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
  const manifest = require.resolve(`@foundry-rs/anvil-${platform}/package.json`);
  return join(manifest, "../bin/anvil");
}

/** @param {import("node:child_process").ChildProcess} anvil */
async function urlOf(anvil) {
  let url;
  for await (const line of createInterface(anvil.stdout)) {
    url = line.match(/^Listening on (\S+)/)?.[1];
    if (url) break;
  }
  if (!url) throw new Error("anvil did not start");
  anvil.stdout.resume();
  return `http://${url}`;
}

/**
 * @param {string} url
 * @returns {Promise<Settings>}
 */
async function furnish(url) {
  const client = connectTo(url);
  await client.request({ method: "anvil_setLoggingEnabled", params: [false] });
  const [owner, offramp] = await client.getAddresses();
  const deploy = async (data) => {
    const hash = await client.sendTransaction({ account: owner, data, chain: null });
    return getAddress((await mined(client, hash)).contractAddress);
  };
  return {
    name: "local", chain_id: await client.getChainId(), rpc: [url], offramp, owner,
    token: await deploy(creationCode("TestToken")),
    safe_singleton: await deploy(safeArtifact("Safe").bytecode),
    safe_factory: await deploy(safeArtifact("proxies/SafeProxyFactory").bytecode),
  };
}

/**
 * With two slots in an epoch, a block is safe two blocks later, and final after four.
 * @param {{blockTime?: number, port?: number}} options a block time of 0 mines each transaction
 *   at once, and port 0 is any free one
 * @returns {Promise<{settings: Settings, stop: () => void, stopped: Promise<void>}>}
 */
export async function startChain({ blockTime = 0.2, port = 0 } = {}) {
  const cache = mkdtempSync(join(tmpdir(), "holdfast-anvil-"));
  const anvil = spawn(nativeAnvil(), [
    "--host", "127.0.0.1", "--port", port, "--cache-path", cache, "--slots-in-an-epoch", 2,
    ...(blockTime ? ["--block-time", blockTime] : []),
  ].map(String), { stdio: ["ignore", "pipe", "inherit"] });
  const stop = () => void anvil.kill("SIGKILL");
  process.once("exit", stop);
  const stopped = once(anvil, "exit").then(() => rmSync(cache, { recursive: true, force: true }));
  try {
    return { settings: await furnish(await urlOf(anvil)), stop, stopped };
  } catch (error) {
    stop();
    throw error;
  }
}

if (isProgram(import.meta.url)) {
  const { values } = parseArgs(
    { options: { "block-time": { type: "string" }, port: { type: "string" } } });
  const options =
    { blockTime: Number(values["block-time"] ?? 0.2), port: Number(values.port ?? 0) };
  if (!(options.blockTime >= 0) || !Number.isInteger(options.port)) {
    console.error("usage: local-chain.js [--block-time SECONDS] [--port PORT]");
    process.exit(2);
  }
  const starting = startChain(options);
  process.exitCode = 1;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, async () => {
      process.exitCode = 0;
      (await starting).stop();
    });
  }
  console.log(JSON.stringify((await starting).settings));
}
