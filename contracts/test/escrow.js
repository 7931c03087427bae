import assert from "node:assert/strict";
import { test } from "node:test";
import { parseEventLogs, zeroAddress } from "viem";
import { ABI } from "../wallet/abi.js";
import { mined } from "../wallet/wallet.js";
import { DELAY, FOR_EVER, TOKEN_REFUSED, newId, reverts, world } from "./world.js";

const tryHold = (payer, amount, id = newId(), validUntil = FOR_EVER) =>
  world.order("escrow", "hold", id, payer.address, amount, validUntil);
const capture = (hold, amount) => world.order("escrow", "capture", newId(), hold, amount);
const release = (hold, amount) => world.order("escrow", "release", newId(), hold, amount);

test("a hold is captured in parts, and the rest goes back", async () => {
  const payer = await world.payer(100n);
  const hold = await world.hold(payer, 70n);
  assert.equal(await payer.balance(), 30n);
  assert.equal(await world.offrampGain(async () => {
    assert.deepEqual(await capture(hold, 20n), ["Captured", payer.address, 20n]);
    assert.deepEqual(await release(hold, 5n), ["Released", payer.address, 5n]);
    assert.deepEqual(await capture(hold, 30n), ["Captured", payer.address, 30n]);
    assert.deepEqual(await release(hold, 1000n), ["Released", payer.address, 15n]);
  }), 50n);
  assert.equal(await payer.balance(), 50n);
});

test("hazard 19: a hold that cannot be paid emits no Held, and says what is missing", async () => {
  const payer = await world.payer(100n, { allowance: 80n, cap: 60n });
  assert.deepEqual(await tryHold(payer, 101n), ["Short", 1n]);
  assert.deepEqual(await tryHold(payer, 100n), ["NotAllowed", 20n]);
  assert.deepEqual(await tryHold(payer, 61n), ["OverCap", 60n]);
  assert.deepEqual(await tryHold(payer, 60n), ["Held", payer.address, 60n]);
});

test("hazard 20: a hold is refused once the chain's time is past its deadline", async () => {
  const payer = await world.payer(100n);
  const deadline = await world.now() + 1000;
  const holdAt = async (time) => {
    await world.client.request({ method: "evm_setNextBlockTimestamp", params: [time] });
    return tryHold(payer, 10n, newId(), deadline);
  };
  assert.deepEqual(await holdAt(deadline), ["Held", payer.address, 10n]);
  assert.deepEqual(await holdAt(deadline + 1), ["Expired", 0n]);
});

test("hazard 21: each id works once", async () => {
  const payer = await world.payer(100n);
  const hold = await world.hold(payer, 40n);
  assert.deepEqual(await tryHold(payer, 40n, hold), ["AlreadyDone", 0n]);
  for (const [name, event] of [["capture", "Captured"], ["release", "Released"]]) {
    const order = ["escrow", name, newId(), hold, 20n];
    assert.deepEqual(await world.batch([order, order]),
      [[event, payer.address, 20n], ["AlreadyDone", 0n]]);
  }
  assert.deepEqual(await tryHold(payer, 40n, hold), ["AlreadyDone", 0n]);
  assert.equal(await payer.balance(), 80n);
});

test("hazard 21: a release that overtakes its hold burns the id", async () => {
  const [payer, hold] = [await world.payer(100n), newId()];
  assert.deepEqual(await release(hold, 40n), ["Released", zeroAddress, 0n]);
  assert.deepEqual(await tryHold(payer, 40n, hold), ["AlreadyDone", 0n]);
});

test("hazard 23: anyone may reclaim, only after the delay and only for the payer", async () => {
  const [payer, helper] = [await world.payer(100n), await world.holder()];
  const hold = await world.hold(payer, 70n);
  await capture(hold, 30n);
  await world.skip(DELAY - 1000);
  await reverts(payer.reclaim(hold), "TooEarly");
  await world.skip(1000);
  const [open] = await payer.openHolds(0n);
  assert.deepEqual([open.id, open.left], [hold, 40n]);

  const { logs } = await helper.reclaim(hold);
  assert.deepEqual(parseEventLogs({ abi: ABI.escrow, logs })[0].args,
    { holdId: hold, payer: payer.address, amount: 40n });
  assert.deepEqual([await payer.balance(), await helper.balance()], [70n, 0n]);
  assert.deepEqual(await payer.openHolds(0n), []);
  assert.deepEqual(await capture(hold, 40n), ["Short", 40n]);
  await reverts(payer.reclaim(hold), "AlreadyDone");
});

test("hazard 24: an open allowance gives no more than the cap in a period", async () => {
  await world.nextPeriod();
  const payer = await world.holder(1000n);
  await payer.approve(2n ** 256n - 1n);
  assert.deepEqual(await tryHold(payer, 1n), ["OverCap", 0n]);
  await payer.setCap({ strategy: "escrow" }, 100n);
  const hold = await world.hold(payer, 100n);
  await capture(hold, 50n);
  await release(hold, 20n);
  assert.deepEqual(await tryHold(payer, 21n), ["OverCap", 20n]);
  await payer.setCap({ strategy: "escrow" }, 50n);
  assert.deepEqual(await tryHold(payer, 1n), ["OverCap", 0n]);

  await world.nextPeriod();
  await release(hold, 30n);
  assert.deepEqual(await tryHold(payer, 51n), ["OverCap", 50n]);
});

test("hazard 26: an account with EIP-7702 code can pay into escrow", async () => {
  const payer = await world.payer(100n);
  const { client } = payer;
  const authorization = await client.signAuthorization(
    { contractAddress: world.settings.safe_singleton, executor: "self" });
  await mined(client, await client.sendTransaction(
    { to: world.stranger, authorizationList: [authorization], chain: null }));
  assert.match(await client.getCode({ address: payer.address }), /^0xef0100/);
  await release(await world.hold(payer, 60n), 10n);
  assert.equal(await payer.balance(), 50n);
});

test("hazard 27: change for a blacklisted payer sinks no capture and no other order", async () => {
  const [listed, other] = [await world.payer(100n), await world.payer(100n)];
  const holds = [await world.hold(listed, 50n), await world.hold(other, 50n)];
  await world.govern("token", "blacklist", listed.address);
  const orders = holds.flatMap((hold) =>
    [["escrow", "capture", newId(), hold, 30n], ["escrow", "release", newId(), hold, 20n]]);
  assert.deepEqual(await world.batch(orders), [
    ["Captured", listed.address, 30n], TOKEN_REFUSED,
    ["Captured", other.address, 30n], ["Released", other.address, 20n]]);

  await world.govern("token", "unBlacklist", listed.address);
  assert.deepEqual(await world.order(...orders[1]), ["Released", listed.address, 20n]);
});

test("hazard 28: a hold gives none of another's money, nor of a donation", async () => {
  const [payer, other] = [await world.payer(100n), await world.payer(100n)];
  const before = await world.read("escrow", "totalHeld");
  const hold = await world.hold(payer, 10n);
  await world.hold(other, 90n);
  await other.transfer(world.at.escrow, 7n);
  assert.deepEqual(await capture(hold, 11n), ["Short", 1n]);
  assert.deepEqual(await capture(newId(), 1n), ["Short", 1n]);
  assert.deepEqual(await release(hold, 11n), ["Released", payer.address, 10n]);
  assert.equal(await world.read("escrow", "totalHeld"), before + 90n);
  assert.equal(await world.balance(world.at.escrow), before + 97n);
});

test("hazard 35: an order that the token's pause refused works afterwards", async () => {
  const payer = await world.payer(100n);
  const order = ["escrow", "capture", newId(), await world.hold(payer, 10n), 10n];
  await world.govern("token", "pause");
  const refused = await world.order(...order);
  await world.govern("token", "unpause");
  assert.deepEqual(refused, TOKEN_REFUSED);
  assert.deepEqual(await world.order(...order), ["Captured", payer.address, 10n]);
});
