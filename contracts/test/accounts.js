import assert from "node:assert/strict";
import { test } from "node:test";
import {
  encodeAbiParameters, encodeFunctionData, getAddress, hashTypedData, keccak256, pad, parseAbi,
  parseAbiParameters, parseEventLogs, toFunctionSelector, toHex, zeroAddress, zeroHash,
} from "viem";
import { safeArtifact } from "../tools/local-chain.js";
import { ABI } from "../wallet/abi.js";
import { joinSignatures } from "../wallet/safe.js";
import { DELAY, SAFE, TOKEN_REFUSED, newId, newKey, reverts, world } from "./world.js";

const HEAD = pad("0x1", { size: 20 });
const modulesOf = async ({ address }) =>
  (await world.read(address, "getModulesPaginated", HEAD, 10n))[0];
const onItself = ({ address }, functionName, ...args) =>
  ({ to: address, data: encodeFunctionData({ abi: SAFE, functionName, args }) });
const eventIn = ({ logs }) => {
  const [{ eventName, args }] = parseEventLogs({ abi: ABI.module, logs });
  return [eventName, args.account, args.value];
};

test("hazard 7: an account is a new Safe, two of two, with only our module", async () => {
  const safe = await world.safe(100n);
  const { address, wallet } = safe;
  const slot = (name) => world.client.getStorageAt({ address, slot: keccak256(toHex(name)) });
  const singleton = await world.client.getStorageAt({ address, slot: zeroHash });
  assert.equal(getAddress(`0x${singleton.slice(26)}`), world.settings.safe_singleton);
  assert.equal(await world.read(address, "VERSION"), "1.4.1");
  assert.equal(await world.read(address, "nonce"), 0n);
  assert.deepEqual(await world.read(address, "getOwners"),
    [wallet.address, world.cosigner.address]);
  assert.equal(await world.read(address, "getThreshold"), 2n);
  assert.deepEqual(await modulesOf(safe), [world.at.module]);
  assert.equal(await slot("fallback_manager.handler.address"), zeroHash);
  assert.equal(await slot("guard_manager.guard.address"), zeroHash);

  const payment = wallet.payment(wallet.address, 10n);
  await reverts(wallet.execute(await wallet.sign(address, payment)), "GS020");
  await world.byBoth(safe, payment);
  assert.equal(await wallet.balance(), 10n);
});

test("hazard 7: nobody can make an account's Safe first, or register another", async () => {
  const [id, holder, cosigner, key] = [newId(), world.stranger, world.owner, world.offramp];
  const setup = encodeFunctionData({ abi: SAFE, functionName: "setup", args: [
    [holder, cosigner], 2n, world.at.accounts, toFunctionSelector("prepareSafe()"), zeroAddress,
    zeroAddress, 0n, zeroAddress] });
  const salt = keccak256(
    encodeAbiParameters(parseAbiParameters("bytes32, address, uint256"), [id, key, 5n]));
  const factory =
    { address: world.settings.safe_factory, abi: safeArtifact("proxies/SafeProxyFactory").abi };
  await reverts(world.send(holder, factory, "createProxyWithNonce", world.settings.safe_singleton,
    setup, BigInt(salt)), "reverted");
  const [event, safe] = await world.order("accounts", "open", id, holder, cosigner, key, 5n);
  assert.equal(event, "Opened");

  const abi = parseAbi(
    ["function register(address, address, address, address, uint256)", "error Forbidden()"]);
  await reverts(world.govern({ address: world.at.module, abi }, "register", safe, cosigner,
    cosigner, cosigner, 5n), "Forbidden");
});

test("hazard 8: a permit that both owners signed is nothing without a handler", async () => {
  const safe = await world.safe(100n);
  const { address, wallet } = safe;
  const chainId = world.settings.chain_id;
  const fields = (text) => text.split(", ").map((field) => field.split(" "))
    .map(([type, name]) => ({ type, name }));
  const permit = hashTypedData({
    domain: { name: "Test USD", version: "1", chainId, verifyingContract: world.at.token },
    types: {
      Permit: fields("address owner, address spender, uint256 value, uint256 nonce, " +
        "uint256 deadline"),
    },
    primaryType: "Permit",
    message: { owner: address, spender: world.owner, value: 100n, nonce: 0n, deadline: 2n ** 64n },
  });
  const message = { domain: { chainId, verifyingContract: address }, primaryType: "SafeMessage",
    types: { SafeMessage: fields("bytes message") }, message: { message: permit } };
  const proof = joinSignatures({ [wallet.address]: await wallet.client.signTypedData(message),
    [world.cosigner.address]: await world.cosigner.signTypedData(message) });
  const use = () => world.govern("token", "permit", address, world.owner, 100n, 2n ** 64n, proof);
  await reverts(use(), "invalid signature");

  // The same bytes work with Safe's usual handler, so its absence is what refused them.
  const { abi, bytecode } = safeArtifact("handler/CompatibilityFallbackHandler");
  const { contractAddress } = await world.deploy(abi, bytecode);
  await world.byBoth(safe, onItself(safe, "setFallbackHandler", contractAddress));
  await use();
  assert.equal(await world.read("token", "allowance", address, world.owner), 100n);
});

test("hazard 14: a collection works once, and leaves the Safe's nonce alone", async () => {
  const safe = await world.safe(100n);
  const order = await world.collection(safe, 60n);
  assert.equal(await world.offrampGain(async () => {
    assert.deepEqual(await world.batch([order, order]),
      [["Collected", safe.address, 60n], ["AlreadyDone", 0n]]);
  }), 60n);
  assert.deepEqual(await world.collect(safe, 41n), ["Short", 1n]);
  assert.equal(await world.read(safe.address, "nonce"), 0n);
});

test("hazard 15: a session key's signature is for one chain, id, Safe and amount", async () => {
  const [safe, other] = [await world.safe(100n), await world.safe(100n)];
  const order = await world.collection(safe, 10n);
  const altered = (index, value) => order.map((old, at) => (at === index ? value : old));
  for (const wrong of [
    altered(2, newId()), altered(4, 11n), await world.collection(safe, 10n, 1),
    await world.collection({ ...other, sessionKey: safe.sessionKey }, 10n),
  ]) {
    assert.deepEqual(await world.order(...wrong), ["Forbidden", 0n]);
  }
  await reverts(world.send(world.stranger, ...order), "Forbidden");
  assert.deepEqual(await world.order(...order), ["Collected", safe.address, 10n]);
});

test("hazard 15: a stolen session key takes at most the cap, until it is changed", async () => {
  await world.nextPeriod();
  const safe = await world.safe(1000n, 100n);
  await world.collect(safe, 70n);
  assert.deepEqual(await world.collect(safe, 31n), ["OverCap", 30n]);
  await world.nextPeriod();
  assert.deepEqual(await world.collect(safe, 101n), ["OverCap", 100n]);

  const sessionKey = newKey();
  const { account } = safe.wallet.client;
  await reverts(world.send(account, "module", "setSessionKey", sessionKey.address), "Unknown");
  assert.deepEqual(eventIn(await world.byBoth(safe, safe.wallet.rotation(sessionKey.address))),
    ["SessionKeySet", safe.address, BigInt(sessionKey.address)]);
  assert.deepEqual(await world.collect(safe, 1n), ["Forbidden", 0n]);
  assert.deepEqual(await world.collect({ ...safe, sessionKey }, 1n),
    ["Collected", safe.address, 1n]);
});

test("hazard 17: only the holder sets the cap, and a fall waits for the delay", async () => {
  const safe = await world.safe(1000n, 100n);
  const left = () => world.read("module", "capLeft", safe.address);
  await reverts(world.govern("module", "setCap", safe.address, 500n), "Forbidden");
  await safe.wallet.setCap(safe, 200n);
  assert.equal(await left(), 200n);
  assert.deepEqual(eventIn(await safe.wallet.setCap(safe, 0n)), ["CapSet", safe.address, 0n]);
  await safe.wallet.setCap(safe, 10n);
  await world.skip(DELAY - 1000);
  assert.equal(await left(), 200n);
  await world.skip(1000);
  assert.deepEqual(await world.collect(safe, 11n), ["OverCap", 10n]);
});

test("hazard 16: the holder exits alone, and then has the Safe alone", async () => {
  const safe = await world.safe(100n);
  const { address, wallet } = safe;
  const started = await wallet.startExit(safe);
  assert.deepEqual(eventIn(started), ["ExitStarted", address, BigInt(await world.now() + DELAY)]);
  for (const sender of [world.cosigner.address, world.owner, world.at.issuer, address]) {
    await reverts(world.send(sender, "module", "cancelExit", address), "Forbidden");
  }
  await world.skip(DELAY);
  assert.deepEqual(eventIn(await wallet.finishExit(safe)), ["ExitFinished", address, 0n]);
  assert.deepEqual(await world.read(address, "getOwners"), [wallet.address]);
  assert.deepEqual(await modulesOf(safe), []);
  assert.deepEqual(await world.collect(safe, 1n), ["UnknownAccount", 0n]);
  await wallet.execute(await wallet.sign(address, wallet.payment(wallet.address, 100n)));
  assert.equal(await wallet.balance(), 100n);
});

test("hazard 16: the exit still works after the owners added an owner and a module", async () => {
  const safe = await world.safe(100n);
  await world.byBoth(safe, onItself(safe, "enableModule", world.stranger));
  await world.byBoth(safe, onItself(safe, "addOwnerWithThreshold", world.stranger, 2n));
  await safe.wallet.startExit(safe);
  await world.skip(DELAY);
  await safe.wallet.finishExit(safe);
  assert.deepEqual(await world.read(safe.address, "getOwners"),
    [world.stranger, safe.wallet.address]);
  assert.deepEqual(await modulesOf(safe), [world.stranger]);
});

test("hazard 17: clearing goes on during an exit, whose delay restarts if it does", async () => {
  const safe = await world.safe(100n);
  const { wallet } = safe;
  await wallet.startExit(safe);
  await world.skip(DELAY - 1000);
  await reverts(wallet.finishExit(safe), "TooEarly");
  assert.deepEqual(await world.collect(safe, 30n), ["Collected", safe.address, 30n]);
  assert.deepEqual(eventIn(await wallet.cancelExit(safe)), ["ExitCancelled", safe.address, 0n]);
  await world.skip(1000);
  await reverts(wallet.finishExit(safe), "NotExiting");
  await wallet.startExit(safe);
  await reverts(wallet.finishExit(safe), "TooEarly");
});

test("hazard 35: a collection that the token refuses uses neither its id nor the cap", async () => {
  await world.nextPeriod();
  const safe = await world.safe(100n, 100n);
  const order = await world.collection(safe, 100n);
  await world.govern("token", "blacklist", safe.address);
  assert.deepEqual(await world.order(...order), TOKEN_REFUSED);
  await world.govern("token", "unBlacklist", safe.address);
  assert.deepEqual(await world.order(...order), ["Collected", safe.address, 100n]);
});
