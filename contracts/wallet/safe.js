// A Safe's transactions, as its owners sign them.
import { concat, zeroAddress } from "viem";

/**
 * @typedef {import("viem").Address} Address
 * @typedef {import("viem").Hex} Hex
 * @typedef {{to: Address, value: bigint, data: Hex, operation: number, safeTxGas: bigint,
 *   baseGas: bigint, gasPrice: bigint, gasToken: Address, refundReceiver: Address,
 *   nonce: bigint}} SafeTransaction
 * @typedef {Partial<SafeTransaction> & {to: Address}} SafeCall
 */

const FIELDS = [
  { name: "to", type: "address" },
  { name: "value", type: "uint256" },
  { name: "data", type: "bytes" },
  { name: "operation", type: "uint8" },
  { name: "safeTxGas", type: "uint256" },
  { name: "baseGas", type: "uint256" },
  { name: "gasPrice", type: "uint256" },
  { name: "gasToken", type: "address" },
  { name: "refundReceiver", type: "address" },
  { name: "nonce", type: "uint256" },
];

/**
 * A plain call that refunds no gas, but for what `call` says otherwise.
 * @param {SafeCall} call
 * @param {bigint} nonce
 * @returns {SafeTransaction}
 */
export function safeTransaction(call, nonce) {
  return {
    value: 0n, data: "0x", operation: 0, safeTxGas: 0n, baseGas: 0n, gasPrice: 0n,
    gasToken: zeroAddress, refundReceiver: zeroAddress, nonce, ...call,
  };
}

/**
 * For `signTypedData`.
 * @param {number} chainId
 * @param {Address} safe
 * @param {SafeTransaction} transaction
 */
export function typedData(chainId, safe, transaction) {
  const domain = { chainId, verifyingContract: safe };
  return { domain, types: { SafeTx: FIELDS }, primaryType: "SafeTx", message: transaction };
}

/**
 * A Safe wants its signatures in the order of their signers' addresses.
 * @param {Record<Address, Hex>} bySigner
 */
export function joinSignatures(bySigner) {
  const signers = Object.keys(bySigner).sort((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1));
  return concat(signers.map((signer) => bySigner[signer]));
}

/**
 * The arguments of `execTransaction`.
 * @param {SafeTransaction} transaction
 * @param {Hex} signatures
 */
export function execArguments(transaction, signatures) {
  return [...FIELDS.slice(0, -1).map(({ name }) => transaction[name]), signatures];
}

/**
 * The body of a request to a cosigner.
 * @param {SafeTransaction} transaction
 * @param {Hex} signature the holder's
 */
export function cosignRequest(transaction, signature) {
  const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const text = (value) => (typeof value === "bigint" ? String(value) : value);
  const fields = FIELDS.map(({ name }) => [snake(name), text(transaction[name])]);
  return { ...Object.fromEntries(fields), signature };
}
