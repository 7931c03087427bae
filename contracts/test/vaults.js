import assert from "node:assert/strict";
import { test } from "node:test";
import { parseAbi } from "viem";
import { creationCode } from "../tools/local-chain.js";
import { DELAY, TOKEN, newId, reverts, world } from "./world.js";

const take = (name, vault, amount) => world.order("vaults", name, newId(), vault.address, amount);

test("a vault pays the offramp and its holder, out of its own money", async () => {
  const vault = await world.vault(100n);
  await world.vault(100n);
  assert.equal(await world.offrampGain(async () => {
    assert.deepEqual(await take("collect", vault, 60n), ["Collected", vault.address, 60n]);
    assert.deepEqual(await take("collect", vault, 41n), ["Short", 1n]);
    assert.deepEqual(await take("withdraw", vault, 40n), ["Withdrawn", vault.address, 40n]);
  }), 60n);
  assert.equal(await vault.wallet.balance(), 40n);
  assert.deepEqual(await take("withdraw", vault.wallet, 1n), ["UnknownAccount", 0n]);

  const abi = parseAbi(["function pay(address, address, uint256)", "error Forbidden()"]);
  await reverts(world.govern({ ...vault, abi }, "pay", world.at.token, world.owner, 0n),
    "Forbidden");
});

test("hazard 32: a vault that is opened again has its address, if it has its holder", async () => {
  const id = newId();
  const openAndUndo = async (holder) => {
    const snapshot = await world.client.request({ method: "evm_snapshot" });
    const [event, address] = await world.order("vaults", "open", id, holder);
    assert.equal(event, "Opened");
    await world.client.request({ method: "evm_revert", params: [snapshot] });
    return address;
  };
  const first = await openAndUndo(world.stranger);
  await world.vault(1n);
  assert.equal(await openAndUndo(world.stranger), first);
  assert.notEqual(await openAndUndo(world.owner), first);
});

test("hazard 16: a holder empties a vault alone, after what was approved has cleared", async () => {
  const vault = await world.vault(100n);
  const { wallet } = vault;
  await reverts((await world.holder()).startExit(vault), "Forbidden");
  await reverts(wallet.finishExit(vault), "NotExiting");
  await wallet.startExit(vault);
  await world.skip(DELAY - 1000);
  await reverts(wallet.finishExit(vault), "TooEarly");
  await take("collect", vault, 30n);
  await world.skip(1000);
  await wallet.finishExit(vault);
  assert.equal(await wallet.balance(), 70n);
});

test("hazard 36: another token that is sent to a vault goes back, but USDC waits", async () => {
  const vault = await world.vault(100n);
  const { account } = vault.wallet.client;
  const { contractAddress } = await world.deploy(TOKEN, creationCode("TestToken"));
  const bridged = { address: contractAddress, abi: TOKEN };
  await world.govern(bridged, "mint", vault.address, 5n);
  await reverts(world.govern("vaults", "rescue", vault.address, bridged.address), "Forbidden");
  await reverts(world.send(account, "vaults", "rescue", vault.address, world.at.token),
    "Forbidden");
  await world.send(account, "vaults", "rescue", vault.address, bridged.address);
  assert.equal(await world.read(bridged, "balanceOf", account.address), 5n);
});
