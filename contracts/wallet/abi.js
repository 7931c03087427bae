// What a holder's wallet and the host call. test/build.test.js holds it against the sources.
import { parseAbi } from "viem";

const ERRORS = [
  "error AlreadyDone()",
  "error AlreadyExiting()",
  "error Expired()",
  "error Forbidden()",
  "error NoOfframp()",
  "error NotAllowed(uint256 shortfall)",
  "error NotExiting()",
  "error NotSixDecimals()",
  "error OverCap(uint256 left)",
  "error OwnableUnauthorizedAccount(address account)",
  "error Short(uint256 shortfall)",
  "error TooEarly(uint256 allowedAt)",
  "error TooLittleGas()",
  "error UnknownAccount()",
];

const EXITS = [
  "function holderOf(address account) view returns (address)",
  "function exitAt(address account) view returns (uint256)",
  "function startExit(address account)",
  "function cancelExit(address account)",
  "function finishExit(address account)",
  "event ExitStarted(address indexed account, uint256 value)",
  "event ExitCancelled(address indexed account, uint256 value)",
  "event ExitFinished(address indexed account, uint256 value)",
];

/** @param {string} name of an order's success event */
const done = (name) => `event ${name}(bytes32 indexed id, address indexed party, uint256 amount)`;

/** The contracts that the issuer creates. Each is also the name of the view of its address. */
export const PARTS = ["escrow", "vaults", "accounts", "module", "refunds"];

/** @type {Record<string, import("viem").Abi>} */
export const ABI = {
  issuer: parseAbi([
    "constructor(address token, address offramp, address owner, address holdKey, " +
      "address settlementKey, address safeSingleton, address safeFactory, uint256 delay)",
    ...[...PARTS, "token", "offramp", "nextOfframp", "owner"].map(
      (name) => `function ${name}() view returns (address)`),
    "function delay() view returns (uint256)",
    "function batch(bytes[] calls)",
    "function setKeys(address holdKey, address settlementKey)",
    "function announceOfframp(address next)",
    "function changeOfframp()",
    "function transferOwnership(address next)",
    "function acceptOwnership()",
    "event Deployed(address escrow, address vaults, address accounts, address module, " +
      "address refunds)",
    "event Refused(bytes32 indexed id, bytes4 cause, uint256 detail)",
    "event OfframpAnnounced(address indexed account, uint256 value)",
    ...ERRORS,
  ]),
  escrow: parseAbi([
    "function hold(bytes32 id, address payer, uint256 amount, uint256 validUntil)",
    "function capture(bytes32 id, bytes32 holdId, uint256 amount)",
    "function release(bytes32 id, bytes32 holdId, uint256 amount)",
    "function reclaim(bytes32 holdId)",
    "function setCap(uint256 cap)",
    "function capLeft(address payer) view returns (uint256)",
    "function holds(bytes32 holdId) view returns (address payer, uint56 left, uint40 heldAt)",
    "function totalHeld() view returns (uint256)",
    done("Held"),
    "event Captured(bytes32 indexed id, address indexed party, uint256 amount, bytes32 holdId)",
    "event Released(bytes32 indexed id, address indexed party, uint256 amount, bytes32 holdId)",
    "event Reclaimed(bytes32 indexed holdId, address indexed payer, uint256 amount)",
    "event CapSet(address indexed account, uint256 value)",
    ...ERRORS,
  ]),
  vaults: parseAbi([
    "function open(bytes32 id, address holder)",
    "function collect(bytes32 id, address vault, uint256 amount)",
    "function withdraw(bytes32 id, address vault, uint256 amount)",
    "function rescue(address vault, address asset)",
    ...["Opened", "Collected", "Withdrawn"].map(done),
    ...EXITS,
    ...ERRORS,
  ]),
  accounts: parseAbi([
    "function open(bytes32 id, address holder, address cosigner, address sessionKey, uint256 cap)",
    done("Opened"),
    ...ERRORS,
  ]),
  module: parseAbi([
    "function collect(bytes32 id, address safe, uint256 amount, uint8 v, bytes32 r, bytes32 s)",
    "function setCap(address safe, uint256 cap)",
    "function setSessionKey(address key)",
    "function capLeft(address safe) view returns (uint256)",
    done("Collected"),
    "event CapSet(address indexed account, uint256 value)",
    "event SessionKeySet(address indexed account, uint256 value)",
    ...EXITS,
    ...ERRORS,
  ]),
  refunds: parseAbi([
    "function refund(bytes32 id, address to, uint256 amount)",
    "function takeBack(address to, uint256 amount)",
    done("Refunded"),
    ...ERRORS,
  ]),
};

export const SAFE_ABI = parseAbi([
  "function nonce() view returns (uint256)",
  "function execTransaction(address to, uint256 value, bytes data, uint8 operation, " +
    "uint256 safeTxGas, uint256 baseGas, uint256 gasPrice, address gasToken, " +
    "address refundReceiver, bytes signatures) payable returns (bool)",
]);
