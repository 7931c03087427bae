// A local chain with the contracts on it, where a test plays the host as well as the holders.
import assert from "node:assert/strict";
import {
  concat, encodeAbiParameters, encodeFunctionData, getAbiItem, getAddress, keccak256, parseAbi,
  parseAbiParameters, parseEventLogs, parseSignature, toFunctionSelector, toHex,
} from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { creationCode, fund, safeArtifact, startChain } from "../tools/local-chain.js";
import { ABI } from "../wallet/abi.js";
import { joinSignatures, typedData } from "../wallet/safe.js";
import { Wallet, connectTo, mined } from "../wallet/wallet.js";

export const DAY = 24 * 60 * 60;
export const DELAY = 45 * DAY;
export const PERIOD = 30 * DAY;
export const FOR_EVER = 2n ** 64n;

export const SAFE = safeArtifact("Safe").abi;
export const TOKEN = parseAbi([
  "function balanceOf(address account) view returns (uint256)",
  "function allowance(address owner, address spender) view returns (uint256)",
  "function approve(address spender, uint256 amount) returns (bool)",
  "function transfer(address to, uint256 amount) returns (bool)",
  "function transferFrom(address from, address to, uint256 amount) returns (bool)",
  "function permit(address from, address spender, uint256 value, uint256 until, bytes proof)",
  "function mint(address to, uint256 amount)",
  "function pause()",
  "function unpause()",
  "function blacklist(address account)",
  "function unBlacklist(address account)",
]);

const CAUSES = Object.fromEntries([
  "AlreadyDone()", "Error(string)", "Expired()", "Forbidden()", "NotAllowed(uint256)",
  "OverCap(uint256)", "Short(uint256)", "UnknownAccount()",
].map((error) => [toFunctionSelector(error), error.split("(")[0]]));

let counter = 0;
export const newId = () => toHex(++counter, { size: 32 });
export const newKey = () => privateKeyToAccount(keccak256(newId()));

/** Expects a transaction to be refused with the error of this name, or with this text. */
export const reverts = (sending, error) => assert.rejects(sending, new RegExp(error));

/** What the token's own refusal looks like in a batch: the detail is its text's offset. */
export const TOKEN_REFUSED = ["Error", 32n];

class World {
  static async start() {
    const world = new World();
    const chain = await startChain({ blockTime: 0 });
    const { settings } = chain;
    Object.assign(world, chain, { client: connectTo(settings.rpc[0]) });
    [world.owner, world.offramp, world.holdKey, world.settlementKey, world.stranger] =
      await world.client.getAddresses();
    const receipt = await world.deployIssuer(settings.token, world.offramp);
    const { logs } = receipt;
    const [{ args }] = parseEventLogs({ abi: ABI.issuer, eventName: "Deployed", logs });
    world.at = { ...args, issuer: getAddress(receipt.contractAddress), token: settings.token };
    world.cosigner = newKey();
    return world;
  }

  async deploy(abi, bytecode, args = []) {
    const deployment = { abi, bytecode, args, account: this.owner, chain: null };
    return mined(this.client, await this.client.deployContract(deployment));
  }

  deployIssuer(token, offramp) {
    return this.deploy(ABI.issuer, creationCode("CardIssuer"), [
      token, offramp, this.owner, this.holdKey, this.settlementKey, this.settings.safe_singleton,
      this.settings.safe_factory, DELAY]);
  }

  /** `contract` is the name of one of ours, "token", a Safe's address, or an address and ABI. */
  #target(contract) {
    if (contract.abi) return contract;
    if (contract.startsWith("0x")) return { address: contract, abi: SAFE };
    return { address: this.at[contract], abi: ABI[contract] ?? TOKEN };
  }

  read(contract, functionName, ...args) {
    return this.client.readContract({ ...this.#target(contract), functionName, args });
  }

  async send(account, contract, functionName, ...args) {
    const call = { ...this.#target(contract), functionName, args, account, chain: null };
    await this.client.simulateContract(call);
    return mined(this.client, await this.client.writeContract(call));
  }

  /** As the owner of the token, or of the issuer. */
  govern(contract, functionName, ...args) {
    return this.send(this.owner, contract, functionName, ...args);
  }

  /** A call of one of the issuer's batches. */
  encode([contract, functionName, ...args]) {
    const { address, abi } = this.#target(contract);
    return concat([address, encodeFunctionData({ abi, functionName, args })]);
  }

  /** Each order's outcome: its event, party and amount, or its refusal's cause and detail. */
  async batch(orders, key = this.settlementKey) {
    const { logs } = await this.send(key, "issuer", "batch", orders.map((o) => this.encode(o)));
    return orders.map(([contract, , id], index) => {
      const own = logs.filter(({ address, topics }) =>
        topics[1] === id && [this.at.issuer, this.at[contract]].includes(getAddress(address)));
      const abi = [...ABI[contract], getAbiItem({ abi: ABI.issuer, name: "Refused" })];
      const repeats = orders.slice(0, index).filter((earlier) => earlier[2] === id).length;
      const { eventName, args } = parseEventLogs({ abi, logs: own })[repeats];
      if (eventName === "Refused") return [CAUSES[args.cause] ?? args.cause, args.detail];
      return [eventName, args.party, args.amount];
    });
  }

  async order(...order) {
    return (await this.batch([order]))[0];
  }

  balance(account) {
    return this.read("token", "balanceOf", account);
  }

  /** How much the offramp gains while `work` runs. */
  async offrampGain(work) {
    const before = await this.balance(this.offramp);
    await work();
    return (await this.balance(this.offramp)) - before;
  }

  async now() {
    return Number((await this.client.getBlock()).timestamp);
  }

  async skip(seconds) {
    await this.client.request({ method: "evm_mine", params: [await this.now() + seconds] });
  }

  /** To the start of the next period, so that a test of a cap does not straddle two. */
  async nextPeriod() {
    await this.skip(PERIOD - await this.now() % PERIOD);
  }

  async holder(balance = 0n) {
    const account = newKey();
    await fund(this.settings, account.address, balance);
    return Wallet.connect(this.settings.rpc[0], account, this.at.issuer);
  }

  async payer(balance, { allowance = 10n ** 12n, cap = 10n ** 12n } = {}) {
    const wallet = await this.holder(balance);
    await wallet.approve(allowance);
    await wallet.setCap({ strategy: "escrow" }, cap);
    return wallet;
  }

  async hold(payer, amount) {
    const id = newId();
    const outcome = await this.order("escrow", "hold", id, payer.address, amount, FOR_EVER);
    assert.deepEqual(outcome, ["Held", payer.address, amount]);
    return id;
  }

  /** A source as the API would show it, with its holder's wallet. */
  async vault(balance) {
    const wallet = await this.holder();
    const [, address] = await this.order("vaults", "open", newId(), wallet.address);
    await this.govern("token", "mint", address, balance);
    return { strategy: "prepaid", address, wallet };
  }

  async safe(balance, cap = 10n ** 12n) {
    const [wallet, sessionKey] = [await this.holder(), newKey()];
    const [, address] = await this.order(
      "accounts", "open", newId(), wallet.address, this.cosigner.address, sessionKey.address, cap);
    await this.govern("token", "mint", address, balance);
    return { strategy: "cosigner", address, wallet, sessionKey };
  }

  /** The order that takes `amount` from a Safe. */
  async collection({ address, sessionKey }, amount, chainId = this.settings.chain_id) {
    const id = newId();
    const hash = keccak256(encodeAbiParameters(
      parseAbiParameters("uint256, address, bytes32, address, uint256"),
      [chainId, this.at.module, id, address, amount]));
    const { v, r, s } = parseSignature(await sessionKey.sign({ hash }));
    return ["module", "collect", id, address, amount, Number(v), r, s];
  }

  async collect(safe, amount) {
    return this.order(...await this.collection(safe, amount));
  }

  /** Executes a Safe's call with a cosigner that signs anything. */
  async byBoth({ address, wallet }, call) {
    const signed = await wallet.sign(address, call);
    const second =
      await this.cosigner.signTypedData(typedData(wallet.chainId, address, signed.transaction));
    const signatures =
      joinSignatures({ [wallet.address]: signed.signatures, [this.cosigner.address]: second });
    return wallet.execute({ ...signed, signatures });
  }
}

export const world = await World.start();
