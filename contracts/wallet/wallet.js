// A card holder's wallet. Amounts are in USDC's minor unit.
import { createWalletClient, encodeFunctionData, erc20Abi, http, publicActions } from "viem";
import { ABI, PARTS, SAFE_ABI } from "./abi.js";
import { cosignRequest, execArguments, safeTransaction, typedData } from "./safe.js";

/**
 * @typedef {import("viem").Address} Address
 * @typedef {import("viem").Hex} Hex
 * @typedef {import("./safe.js").SafeCall} SafeCall
 * @typedef {{safe: Address, transaction: import("./safe.js").SafeTransaction,
 *   signatures: Hex}} Signed
 * @typedef {{holdfast: import("./holdfast.js").Holdfast, id: string}} Card
 * @typedef {{strategy: string, address: Address}} Source as the API shows it
 */

/**
 * @param {string} rpc
 * @param {import("viem").Account | Address} [account] an address alone must be the node's own
 */
export function connectTo(rpc, account) {
  return createWalletClient({ account, transport: http(rpc), pollingInterval: 50, cacheTime: 0 })
    .extend(publicActions);
}

/**
 * Waits for a transaction's receipt, and throws if it reverted.
 * @param {ReturnType<typeof connectTo>} client
 * @param {Hex} hash
 */
export async function mined(client, hash) {
  const receipt = await client.waitForTransactionReceipt({ hash, checkReplacement: false });
  if (receipt.status !== "success") throw new Error(`the transaction ${hash} reverted`);
  return receipt;
}

/** Each method that sends a transaction returns its receipt. Call those one at a time. */
export class Wallet {
  /**
   * Asks the chain for the other addresses, so that it works with no Holdfast to ask.
   * @param {string} rpc
   * @param {import("viem").Account} account
   * @param {Address} issuer
   */
  static async connect(rpc, account, issuer) {
    const client = connectTo(rpc, account);
    const contracts = {};
    await Promise.all([...PARTS, "token"].map(async (functionName) => {
      contracts[functionName] =
        await client.readContract({ address: issuer, abi: ABI.issuer, functionName });
    }));
    return new Wallet(client, await client.getChainId(), contracts);
  }

  /**
   * @param {ReturnType<typeof connectTo>} client
   * @param {number} chainId
   * @param {Record<string, Address>} contracts the issuer's parts, and the token
   */
  constructor(client, chainId, contracts) {
    this.client = client;
    this.chainId = chainId;
    this.contracts = contracts;
    this.address = client.account.address;
  }

  /**
   * Proves this address for the card, or upgrades the card, and waits until its source is open.
   * @param {Card} card
   * @param {string} chain its name in Holdfast's settings
   * @param {{strategy: "prepaid" | "escrow" | "cosigner", cap?: number, maker?: string}} terms
   * @returns {Promise<Source>}
   */
  async enrol({ holdfast, id }, chain, terms) {
    const path = `/cards/${id}/funding`;
    const { message } = await holdfast.post(`${path}/challenge`, { chain, address: this.address });
    const signature = await this.client.signMessage({ message });
    const made = await holdfast.post(path, { ...terms, signature });
    return (await holdfast.waitFor(path, ({ source }) => source?.id === made.id)).source;
  }

  /** @param {Address} [account] */
  balance(account = this.address) {
    return this.client.readContract(
      { address: this.contracts.token, abi: erc20Abi, functionName: "balanceOf", args: [account] });
  }

  /**
   * A deposit, if `to` is the address of a card's vault or Safe.
   * @param {Address} to
   * @param {bigint} amount
   */
  transfer(to, amount) {
    return this.#send(this.contracts.token, erc20Abi, "transfer", [to, amount]);
  }

  /** @param {bigint} amount the most that the escrow may ever take; zero revokes it */
  approve(amount) {
    return this.#send(this.contracts.token, erc20Abi, "approve", [this.contracts.escrow, amount]);
  }

  /**
   * @param {Source} source an escrow or cosigner source
   * @param {bigint} cap for each 30-day period
   */
  setCap({ strategy, address }, cap) {
    if (strategy === "escrow") return this.#call("escrow", "setCap", cap);
    return this.#call("module", "setCap", address, cap);
  }

  /**
   * @param {Address} to
   * @param {bigint} amount
   * @returns {SafeCall} with which a Safe sends USDC
   */
  payment(to, amount) {
    const data =
      encodeFunctionData({ abi: erc20Abi, functionName: "transfer", args: [to, amount] });
    return { to: this.contracts.token, data };
  }

  /**
   * @param {Address} key
   * @returns {SafeCall} with which a Safe changes its session key
   */
  rotation(key) {
    const data =
      encodeFunctionData({ abi: ABI.module, functionName: "setSessionKey", args: [key] });
    return { to: this.contracts.module, data };
  }

  /**
   * Signs alone, which is enough after an exit. The nonce is by default the Safe's next.
   * @param {Address} safe
   * @param {SafeCall} call
   * @returns {Promise<Signed>}
   */
  async sign(safe, call) {
    const transaction = safeTransaction(call, call.nonce ??
      await this.client.readContract({ address: safe, abi: SAFE_ABI, functionName: "nonce" }));
    const signatures = await this.client.signTypedData(typedData(this.chainId, safe, transaction));
    return { safe, transaction, signatures };
  }

  /**
   * Signs, and asks Holdfast to sign too. What it sends stays reserved until its nonce is used: to
   * take it back, cosign and execute `{to: safe}`.
   * @param {Card} card
   * @param {Address} safe
   * @param {SafeCall} call
   * @returns {Promise<Signed>}
   */
  async cosign({ holdfast, id }, safe, call) {
    const { transaction, signatures: own } = await this.sign(safe, call);
    const path = `/cards/${id}/funding`;
    // Holdfast signs only the next nonce, and may not have seen the last transaction yet.
    const isBehind = (source) => source.address === safe && source.nonce < transaction.nonce;
    if (call.nonce === undefined) await holdfast.waitFor(path, (is) => !is.sources.some(isBehind));
    const { signatures } = await holdfast.post(`${path}/cosign`, cosignRequest(transaction, own));
    return { safe, transaction, signatures };
  }

  /** @param {Signed} signed */
  execute({ safe, transaction, signatures }) {
    return this.#send(safe, SAFE_ABI, "execTransaction", execArguments(transaction, signatures));
  }

  /**
   * What the escrow still has of this wallet's. Providers limit the range of blocks.
   * @param {bigint} fromBlock
   * @param {bigint | "latest"} [toBlock]
   * @returns {Promise<{id: Hex, left: bigint, heldAt: number}[]>}
   */
  async openHolds(fromBlock, toBlock = "latest") {
    const escrow = { address: this.contracts.escrow, abi: ABI.escrow };
    const events = await this.client.getContractEvents(
      { ...escrow, eventName: "Held", args: { party: this.address }, fromBlock, toBlock });
    const holds = [];
    for (const { args: { id } } of events) {
      const [, left, heldAt] =
        await this.client.readContract({ ...escrow, functionName: "holds", args: [id] });
      if (left) holds.push({ id, left, heldAt });
    }
    return holds;
  }

  /** @param {Hex} holdId of a hold that is older than the delay */
  reclaim(holdId) {
    return this.#call("escrow", "reclaim", holdId);
  }

  /** @param {Source} source a prepaid or cosigner source, as for the next two */
  startExit(source) {
    return this.#exit("startExit", source);
  }

  /** @param {Source} source */
  cancelExit(source) {
    return this.#exit("cancelExit", source);
  }

  /**
   * After the delay, this empties a vault into the wallet, or leaves a Safe to the holder alone.
   * @param {Source} source
   */
  finishExit(source) {
    return this.#exit("finishExit", source);
  }

  #exit(step, { strategy, address }) {
    return this.#call(strategy === "prepaid" ? "vaults" : "module", step, address);
  }

  #call(part, functionName, ...args) {
    return this.#send(this.contracts[part], ABI[part], functionName, args);
  }

  async #send(address, abi, functionName, args) {
    const call = { address, abi, functionName, args, chain: null };
    return mined(this.client, await this.client.writeContract(call));
  }
}
