import assert from "node:assert/strict";
import { test } from "node:test";
import { parseEventLogs, zeroAddress, zeroHash } from "viem";
import { ABI, PARTS } from "../wallet/abi.js";
import { DELAY, FOR_EVER, newId, newKey, reverts, world } from "./world.js";

/** Runs a test that changes what all share, and undoes it. */
const undone = (body) => async () => {
  const snapshot = await world.client.request({ method: "evm_snapshot" });
  try {
    await body();
  } finally {
    await world.client.request({ method: "evm_revert", params: [snapshot] });
  }
};

/** Has an address answer every call with this code. */
async function answering(bytecode, address = newKey().address) {
  await world.client.request({ method: "anvil_setCode", params: [address, bytecode] });
  return address;
}

test("the views give what was deployed", async () => {
  for (const name of [...PARTS, "token"]) {
    assert.equal(await world.read("issuer", name), world.at[name]);
  }
  assert.equal(await world.read("issuer", "offramp"), world.offramp);
  assert.equal(await world.read("issuer", "delay"), BigInt(DELAY));
});

test("hazard 36: it is not deployed for a token of other decimals, or for no token", async () => {
  const eighteen = await answering("0x60125f5260205ff3"); // return 18
  await reverts(world.deployIssuer(eighteen, world.offramp), "revert");
  await reverts(world.deployIssuer(world.stranger, world.offramp), "revert");
  await reverts(world.deployIssuer(world.at.token, zeroAddress), "revert");
  await world.deployIssuer(await answering("0x60065f5260205ff3"), world.offramp);
});

test("hazard 31: the hold key only holds, and orders come only through the issuer", async () => {
  const payer = await world.payer(100n);
  const [id, party] = [newId(), payer.address];
  const hold = ["escrow", "hold", id, party, 10n, FOR_EVER];
  const others = [
    ["escrow", "capture", newId(), id, 1n], ["escrow", "release", newId(), id, 1n],
    ["vaults", "open", newId(), party], ["vaults", "collect", newId(), party, 1n],
    ["vaults", "withdraw", newId(), party, 1n], ["refunds", "refund", newId(), party, 1n],
    ["accounts", "open", newId(), party, world.owner, world.owner, 1n],
    ["module", "collect", newId(), party, 1n, 27, zeroHash, zeroHash],
  ];
  for (const order of others) await reverts(world.batch([hold, order], world.holdKey), "Forbidden");
  for (const order of [hold, ...others]) {
    await reverts(world.send(world.settlementKey, ...order), "Forbidden");
  }
  for (const sender of [world.owner, world.stranger]) {
    await reverts(world.batch([hold], sender), "Forbidden");
  }
  assert.deepEqual(await world.batch([hold], world.holdKey), [["Held", party, 10n]]);
});

test("hazard 24: a batch calls none but the issuer's own contracts", async () => {
  await reverts(world.batch([["token", "transfer", world.stranger, 0n]]), "Forbidden");
  await reverts(world.batch([["issuer", "announceOfframp", world.stranger]]), "Forbidden");
});

test("hazard 24: the owner replaces stolen keys at once", undone(async () => {
  const { stranger, owner } = world;
  await reverts(world.send(world.settlementKey, "issuer", "setKeys", stranger, stranger),
    "Ownable");
  await world.govern("issuer", "setKeys", owner, stranger);
  for (const key of [world.holdKey, world.settlementKey]) {
    await reverts(world.batch([], key), "Forbidden");
  }
  const [[event]] = await world.batch([["vaults", "open", newId(), owner]], stranger);
  assert.equal(event, "Opened");
}));

test("hazard 24: the offramp changes only after it was announced", undone(async () => {
  const next = newKey().address;
  const vault = await world.vault(100n);
  const collect = () => world.order("vaults", "collect", newId(), vault.address, 10n);
  await reverts(world.govern("issuer", "changeOfframp"), "NoOfframp");
  await reverts(world.send(world.settlementKey, "issuer", "announceOfframp", next), "Ownable");
  const { logs } = await world.govern("issuer", "announceOfframp", next);
  assert.deepEqual(parseEventLogs({ abi: ABI.issuer, logs })[0].args,
    { account: next, value: BigInt(await world.now() + DELAY) });
  await world.skip(DELAY - 1000);
  await reverts(world.govern("issuer", "changeOfframp"), "TooEarly");
  assert.equal(await world.offrampGain(collect), 10n);
  await world.skip(1000);
  await world.govern("issuer", "changeOfframp");
  await collect();
  assert.equal(await world.balance(next), 10n);
}));

test("a new owner has no power until it accepts", undone(async () => {
  const announce = (sender) => world.send(sender, "issuer", "announceOfframp", sender);
  await world.govern("issuer", "transferOwnership", world.stranger);
  await reverts(announce(world.stranger), "Ownable");
  await world.send(world.stranger, "issuer", "acceptOwnership");
  await announce(world.stranger);
  await reverts(announce(world.owner), "Ownable");
}));

test("hazard 27: too little gas fails the batch, and never passes for a refusal", async () => {
  const payer = await world.payer(100n);
  const args = [[world.encode(["escrow", "hold", newId(), payer.address, 10n, FOR_EVER])]];
  const withGas = (gas) => world.client.simulateContract({
    address: world.at.issuer, abi: ABI.issuer, functionName: "batch", args, gas,
    account: world.holdKey });
  for (const gas of [60_000n, 320_000n]) await reverts(withGas(gas), "TooLittleGas");
  await withGas(360_000n);
});

test("hazard 27: an order that burns all of its gas sinks no other", undone(async () => {
  const [safe, vault] = [await world.safe(100n), await world.vault(100n)];
  await answering("0x5b5f56", safe.address); // loop for ever
  const [[cause], other] = await world.batch(
    [await world.collection(safe, 10n), ["vaults", "collect", newId(), vault.address, 10n]]);
  assert.deepEqual([cause, other], ["0x00000000", ["Collected", vault.address, 10n]]);
}));

test("hazard 37: a refund comes from its own float, once for each id", async () => {
  const to = newKey().address;
  await world.govern("token", "mint", world.at.refunds, 100n);
  const order = ["refunds", "refund", newId(), to, 60n];
  assert.deepEqual(await world.batch([order, order, ["refunds", "refund", newId(), to, 41n]]),
    [["Refunded", to, 60n], ["AlreadyDone", 0n], ["Short", 1n]]);
  await reverts(world.send(world.settlementKey, "refunds", "takeBack", to, 40n), "Forbidden");
  await world.govern("refunds", "takeBack", to, 40n);
  assert.equal(await world.balance(to), 100n);
});
