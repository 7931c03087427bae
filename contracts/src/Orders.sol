// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";

// Caps count in fixed periods of this length, from the Unix epoch.
uint256 constant PERIOD = 30 days;

error AlreadyDone();
error Expired();
error Forbidden();
error NotAllowed(uint256 shortfall);
error OverCap(uint256 left);
error Short(uint256 shortfall);
error TooEarly(uint256 allowedAt);
error UnknownAccount();

interface IIssuer {
    function delay() external view returns (uint256);
    function offramp() external view returns (address);
    function owner() external view returns (address);
}

/// A contract that takes orders only from its issuer, and carries out each id once.
abstract contract Orders {
    IIssuer public immutable issuer;
    IERC20 public immutable token;
    mapping(bytes32 id => bool) public done;

    constructor(IIssuer issuer_, IERC20 token_) {
        issuer = issuer_;
        token = token_;
    }

    modifier order(bytes32 id) {
        require(msg.sender == address(issuer), Forbidden());
        require(!done[id], AlreadyDone());
        done[id] = true;
        _;
    }

    /// The token would refuse too, but without saying how much is missing.
    function _requireBalance(address account, uint256 amount) internal view {
        uint256 balance = token.balanceOf(account);
        if (amount > balance) revert Short(amount - balance);
    }
}
