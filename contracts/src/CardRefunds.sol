// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {IERC20, SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Forbidden, IIssuer, Orders} from "./Orders.sol";

/// Pays refunds from a float that the operator sends it. It holds no card's money, and its balance
/// is the most that a stolen settlement key can send to an address of its choosing.
contract CardRefunds is Orders {
    using SafeERC20 for IERC20;

    event Refunded(bytes32 indexed id, address indexed party, uint256 amount);

    constructor(IIssuer issuer_, IERC20 token_) Orders(issuer_, token_) {}

    function refund(bytes32 id, address to, uint256 amount) external order(id) {
        _requireBalance(address(this), amount);
        emit Refunded(id, to, amount);
        token.safeTransfer(to, amount);
    }

    function takeBack(address to, uint256 amount) external {
        require(msg.sender == issuer.owner(), Forbidden());
        token.safeTransfer(to, amount);
    }
}
