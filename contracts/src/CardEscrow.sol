// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {IERC20, SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {
    AlreadyDone, Expired, IIssuer, NotAllowed, Orders, OverCap, PERIOD, Short, TooEarly
} from "./Orders.sol";

/// Keeps what a purchase needs from authorization until clearing. Money leaves only to its payer or
/// to the offramp.
contract CardEscrow is Orders {
    using SafeERC20 for IERC20;

    /// One storage slot, since an authorization waits for it.
    struct Hold {
        address payer;
        uint56 left;
        uint40 heldAt;
    }

    mapping(bytes32 holdId => Hold) public holds;
    mapping(address payer => uint256) public capOf;
    mapping(address payer => mapping(uint256 period => uint256)) private _used;
    uint256 public totalHeld;

    event Held(bytes32 indexed id, address indexed party, uint256 amount);
    event Captured(bytes32 indexed id, address indexed party, uint256 amount, bytes32 holdId);
    event Released(bytes32 indexed id, address indexed party, uint256 amount, bytes32 holdId);
    event Reclaimed(bytes32 indexed holdId, address indexed payer, uint256 amount);
    event CapSet(address indexed account, uint256 value);

    constructor(IIssuer issuer_, IERC20 token_) Orders(issuer_, token_) {}

    function hold(bytes32 id, address payer, uint256 amount, uint256 validUntil)
        external
        order(id)
    {
        require(block.timestamp <= validUntil, Expired());
        _requireBalance(payer, amount);
        uint256 allowance = token.allowance(payer, address(this));
        if (amount > allowance) revert NotAllowed(amount - allowance);
        uint256 left = capLeft(payer);
        require(amount <= left, OverCap(left));

        holds[id] = Hold(payer, SafeCast.toUint56(amount), uint40(block.timestamp));
        _used[payer][block.timestamp / PERIOD] += amount;
        totalHeld += amount;
        emit Held(id, payer, amount);
        token.safeTransferFrom(payer, address(this), amount);
    }

    /// Returns no change, so that a payer who cannot be paid does not stop a capture.
    function capture(bytes32 id, bytes32 holdId, uint256 amount) external order(id) {
        Hold storage held = holds[holdId];
        if (amount > held.left) revert Short(amount - held.left);
        emit Captured(id, held.payer, amount, holdId);
        _payOut(held, issuer.offramp(), amount);
    }

    /// Gives back `amount`, or all that is left if that is less. A hold that has not landed yet
    /// never will.
    function release(bytes32 id, bytes32 holdId, uint256 amount) external order(id) {
        Hold storage held = holds[holdId];
        done[holdId] = true;
        amount = Math.min(amount, held.left);
        emit Released(id, held.payer, amount, holdId);
        if (amount != 0) _giveBack(held, amount);
    }

    /// Anyone may call this, so that a payer needs neither the issuer nor gas.
    function reclaim(bytes32 holdId) external {
        Hold storage held = holds[holdId];
        require(held.left != 0, AlreadyDone());
        uint256 allowedAt = held.heldAt + issuer.delay();
        require(block.timestamp >= allowedAt, TooEarly(allowedAt));
        emit Reclaimed(holdId, held.payer, held.left);
        _giveBack(held, held.left);
    }

    /// The most that may be held from the caller in one period.
    function setCap(uint256 cap) external {
        capOf[msg.sender] = cap;
        emit CapSet(msg.sender, cap);
    }

    function capLeft(address payer) public view returns (uint256) {
        return Math.saturatingSub(capOf[payer], _used[payer][block.timestamp / PERIOD]);
    }

    function _giveBack(Hold storage held, uint256 amount) private {
        _used[held.payer][held.heldAt / PERIOD] -= amount;
        _payOut(held, held.payer, amount);
    }

    function _payOut(Hold storage held, address to, uint256 amount) private {
        held.left -= SafeCast.toUint56(amount);
        totalHeld -= amount;
        token.safeTransfer(to, amount);
    }
}
