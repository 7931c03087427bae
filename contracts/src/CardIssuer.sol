// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {Ownable, Ownable2Step} from "@openzeppelin/contracts/access/Ownable2Step.sol";
import {IERC20Metadata} from "@openzeppelin/contracts/token/ERC20/extensions/IERC20Metadata.sol";
import {CardAccounts} from "./CardAccounts.sol";
import {CardEscrow} from "./CardEscrow.sol";
import {CardRefunds} from "./CardRefunds.sol";
import {CardVaults} from "./CardVaults.sol";
import {ISafeFactory} from "./ISafe.sol";
import {Forbidden, IIssuer, TooEarly} from "./Orders.sol";

/// Creates the other contracts, and passes the host's orders to them. It never holds money. None of
/// them can be upgraded or paused.
contract CardIssuer is Ownable2Step {
    uint256 private constant GAS_TO_OPEN_A_SAFE = 1_000_000;
    uint256 private constant GAS_FOR_AN_ORDER = 300_000;
    /// For the call itself, and for the event if it is refused.
    uint256 private constant GAS_AROUND_AN_ORDER = 10_000;

    IERC20Metadata public immutable token;
    /// The seconds before a reclaim, an exit, a fall of a Safe's cap or a change of offramp.
    uint256 public immutable delay;
    address public immutable escrow;
    address public immutable vaults;
    address public immutable accounts;
    address public immutable module;
    address public immutable refunds;

    address public holdKey;
    address public settlementKey;
    address public offramp;
    address public nextOfframp;
    uint256 public nextOfframpAt;

    event Deployed(
        address escrow, address vaults, address accounts, address module, address refunds
    );
    event Refused(bytes32 indexed id, bytes4 cause, uint256 detail);
    event KeysSet(address holdKey, address settlementKey);
    event OfframpAnnounced(address indexed account, uint256 value);
    event OfframpChanged(address indexed account, uint256 value);

    error NoOfframp();
    error NotSixDecimals();
    error TooLittleGas();

    constructor(
        IERC20Metadata token_,
        address offramp_,
        address owner_,
        address holdKey_,
        address settlementKey_,
        address safeSingleton,
        ISafeFactory safeFactory,
        uint256 delay_
    ) Ownable(owner_) {
        require(token_.decimals() == 6, NotSixDecimals());
        require(offramp_ != address(0), NoOfframp());
        token = token_;
        delay = delay_;
        offramp = offramp_;
        holdKey = holdKey_;
        settlementKey = settlementKey_;

        IIssuer self = IIssuer(address(this));
        escrow = address(new CardEscrow(self, token_));
        vaults = address(new CardVaults(self, token_));
        accounts = address(new CardAccounts(self, token_, safeSingleton, safeFactory));
        module = address(CardAccounts(accounts).module());
        refunds = address(new CardRefunds(self, token_));
        emit Deployed(escrow, vaults, accounts, module, refunds);
    }

    /// Each call is 20 bytes of target, and then calldata whose first argument is the order's id.
    /// One that fails emits `Refused`, and the rest go on.
    function batch(bytes[] calldata calls) external {
        bool onlyHolds = msg.sender != settlementKey;
        require(!onlyHolds || msg.sender == holdKey, Forbidden());
        for (uint256 i; i < calls.length; ++i) {
            address target = address(bytes20(calls[i][:20]));
            bytes4 selector = bytes4(calls[i][20:24]);
            bool isHold = target == escrow && selector == CardEscrow.hold.selector;
            require(onlyHolds ? isHold : _isOurs(target), Forbidden());
            bool opensSafe = target == accounts && selector == CardAccounts.open.selector;
            uint256 allowance = opensSafe ? GAS_TO_OPEN_A_SAFE : GAS_FOR_AN_ORDER;
            _carryOut(bytes32(calls[i][24:56]), target, calls[i][20:], allowance);
        }
    }

    function setKeys(address holdKey_, address settlementKey_) external onlyOwner {
        holdKey = holdKey_;
        settlementKey = settlementKey_;
        emit KeysSet(holdKey_, settlementKey_);
    }

    /// Replaces any earlier announcement. The zero address withdraws it.
    function announceOfframp(address next) external onlyOwner {
        nextOfframp = next;
        nextOfframpAt = block.timestamp + delay;
        emit OfframpAnnounced(next, nextOfframpAt);
    }

    function changeOfframp() external onlyOwner {
        require(nextOfframp != address(0), NoOfframp());
        require(block.timestamp >= nextOfframpAt, TooEarly(nextOfframpAt));
        offramp = nextOfframp;
        delete nextOfframp;
        emit OfframpChanged(offramp, 0);
    }

    function _isOurs(address target) private view returns (bool) {
        return target == escrow || target == vaults || target == accounts || target == module
            || target == refunds;
    }

    function _carryOut(bytes32 id, address target, bytes memory data, uint256 allowance) private {
        // A call gets at most 63/64 of what is left, and a starved one would look like a refusal.
        require(gasleft() >= allowance * 64 / 63 + GAS_AROUND_AN_ORDER, TooLittleGas());
        bool success;
        bytes4 cause;
        uint256 detail;
        // Solidity's own call would copy a revert of any length, at the whole batch's expense.
        assembly ("memory-safe") {
            mstore(0, 0)
            mstore(32, 0)
            success := call(allowance, target, 0, add(data, 32), mload(data), 0, 36)
            cause := and(mload(0), shl(224, 0xffffffff))
            detail := mload(4)
        }
        if (!success) emit Refused(id, cause, detail);
    }
}
