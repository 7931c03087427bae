// Holds wallets for a program in another language, until its standard input ends.
// Each line in is {"id","call","args"}, and is answered, in any order, by {"id","result"} or by
// {"id","error","status","errors"}, of which the last two are Holdfast's.
import { createInterface } from "node:readline";
import { encodeFunctionData, parseAbiItem, toFunctionSelector } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { SAFE_ABI } from "../wallet/abi.js";
import { Holdfast } from "../wallet/holdfast.js";
import { cosignRequest, execArguments, typedData } from "../wallet/safe.js";
import { Wallet } from "../wallet/wallet.js";

const wallets = new Map();

const CALLS = {
  async connect(rpc, key, issuer) {
    const wallet = await Wallet.connect(rpc, privateKeyToAccount(key), issuer);
    wallets.set(wallet.address, wallet);
    return wallet.address;
  },
  /** Any method of a Wallet, or else of its viem client. */
  wallet(address, method, ...args) {
    const wallet = wallets.get(address);
    return method in wallet ? wallet[method](...args) : wallet.client[method](...args);
  },
  calldata: (signature, ...args) =>
    encodeFunctionData({ abi: [parseAbiItem(`function ${signature}`)], args }),
  selector: toFunctionSelector,
  execution: ({ transaction, signatures }) => encodeFunctionData({
    abi: SAFE_ABI, functionName: "execTransaction", args: execArguments(transaction, signatures),
  }),
  cosignRequest,
  typedData,
};

/** A card travels as {"url","token","id"}. */
const revive = (_, value) => (value?.url && value.token
  ? { holdfast: new Holdfast(value.url, value.token), id: value.id } : value);

function plain(_, value) {
  if (typeof value !== "bigint") return value;
  return value <= Number.MAX_SAFE_INTEGER ? Number(value) : String(value);
}

createInterface(process.stdin).on("close", () => process.exit()).on("line", async (line) => {
  const { id, call, args } = JSON.parse(line, revive);
  let answer;
  try {
    answer = { result: await CALLS[call](...args) ?? null };
  } catch ({ message, status, errors }) {
    answer = { error: message, status, errors };
  }
  console.log(JSON.stringify({ id, ...answer }, plain));
});
