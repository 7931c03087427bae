// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Exits} from "./Exits.sol";
import {ISafe} from "./ISafe.sol";
import {Forbidden, IIssuer, Orders, OverCap, PERIOD, UnknownAccount} from "./Orders.sol";

/// A module has full power over its Safe. This one makes it do three things: pay the token to the
/// offramp, drop the cosigner, and drop this module.
contract CardModule is Exits {
    struct Terms {
        address cosigner;
        address sessionKey;
        uint256 cap;
        uint256 formerCap;
        uint256 formerCapUntil;
    }

    /// What comes before the first entry in a Safe's lists.
    address private constant HEAD = address(1);
    uint256 private constant MOST_MODULES = 64;

    address private immutable _accounts = msg.sender;
    mapping(address safe => Terms) public termsOf;
    mapping(address safe => mapping(uint256 period => uint256)) private _used;

    event Collected(bytes32 indexed id, address indexed party, uint256 amount);
    event CapSet(address indexed account, uint256 value);
    event SessionKeySet(address indexed account, uint256 value);

    constructor(IIssuer issuer_, IERC20 token_) Orders(issuer_, token_) {}

    function register(address safe, address holder, address cosigner, address key, uint256 cap)
        external
    {
        require(msg.sender == _accounts, Forbidden());
        holderOf[safe] = holder;
        termsOf[safe] = Terms(cosigner, key, cap, 0, 0);
    }

    function collect(bytes32 id, address safe, uint256 amount, uint8 v, bytes32 r, bytes32 s)
        external
        order(id)
    {
        require(holderOf[safe] != address(0), UnknownAccount());
        bytes32 digest = keccak256(abi.encode(block.chainid, address(this), id, safe, amount));
        require(ECDSA.recover(digest, v, r, s) == termsOf[safe].sessionKey, Forbidden());
        _requireBalance(safe, amount);
        uint256 left = capLeft(safe);
        require(amount <= left, OverCap(left));

        _used[safe][block.timestamp / PERIOD] += amount;
        emit Collected(id, safe, amount);
        bytes memory transfer = abi.encodeCall(token.transfer, (issuer.offramp(), amount));
        require(abi.decode(_run(safe, address(token), transfer), (bool)), Forbidden());
    }

    /// A fall waits for the delay, or it would strand the purchases that have yet to clear.
    function setCap(address safe, uint256 cap) external onlyHolder(safe) {
        Terms storage terms = termsOf[safe];
        terms.formerCap = capOf(safe);
        terms.formerCapUntil = block.timestamp + issuer.delay();
        terms.cap = cap;
        emit CapSet(safe, cap);
    }

    /// Only the Safe itself, so both the holder and the cosigner have agreed.
    function setSessionKey(address key) external {
        require(holderOf[msg.sender] != address(0), UnknownAccount());
        termsOf[msg.sender].sessionKey = key;
        emit SessionKeySet(msg.sender, uint160(key));
    }

    function capOf(address safe) public view returns (uint256) {
        Terms storage terms = termsOf[safe];
        if (block.timestamp >= terms.formerCapUntil) return terms.cap;
        return Math.max(terms.cap, terms.formerCap);
    }

    function capLeft(address safe) public view returns (uint256) {
        return Math.saturatingSub(capOf(safe), _used[safe][block.timestamp / PERIOD]);
    }

    function _handOver(address safe) internal override {
        address cosigner = termsOf[safe].cosigner;
        delete termsOf[safe];
        delete holderOf[safe];
        address previous = _before(cosigner, ISafe(safe).getOwners());
        _run(safe, safe, abi.encodeCall(ISafe.removeOwner, (previous, cosigner, 1)));
        (address[] memory modules,) = ISafe(safe).getModulesPaginated(HEAD, MOST_MODULES);
        previous = _before(address(this), modules);
        _run(safe, safe, abi.encodeCall(ISafe.disableModule, (previous, address(this))));
    }

    function _run(address safe, address to, bytes memory data) private returns (bytes memory) {
        (bool success, bytes memory returned) =
            ISafe(safe).execTransactionFromModuleReturnData(to, 0, data, 0);
        return Address.verifyCallResult(success, returned);
    }

    function _before(address entry, address[] memory list) private pure returns (address previous) {
        previous = HEAD;
        for (uint256 i; i < list.length && list[i] != entry; ++i) previous = list[i];
    }
}
