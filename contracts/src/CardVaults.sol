// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {Clones} from "@openzeppelin/contracts/proxy/Clones.sol";
import {IERC20, SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Exits} from "./Exits.sol";
import {Forbidden, IIssuer, Orders, UnknownAccount} from "./Orders.sol";

/// The code that all vaults share.
contract CardVault {
    address private immutable _keeper = msg.sender;

    function pay(IERC20 asset, address to, uint256 amount) external {
        require(msg.sender == _keeper, Forbidden());
        SafeERC20.safeTransfer(asset, to, amount);
    }
}

/// An address of its own for each prepaid card. Money leaves only to its holder or to the offramp.
contract CardVaults is Exits {
    address private immutable _template = address(new CardVault());

    event Opened(bytes32 indexed id, address indexed party, uint256 amount);
    event Collected(bytes32 indexed id, address indexed party, uint256 amount);
    event Withdrawn(bytes32 indexed id, address indexed party, uint256 amount);

    constructor(IIssuer issuer_, IERC20 token_) Orders(issuer_, token_) {}

    function open(bytes32 id, address holder) external order(id) {
        require(holder != address(0), UnknownAccount());
        address vault = Clones.cloneDeterministic(_template, keccak256(abi.encode(id, holder)));
        holderOf[vault] = holder;
        emit Opened(id, vault, 0);
    }

    function collect(bytes32 id, address vault, uint256 amount) external order(id) {
        emit Collected(id, vault, amount);
        _pay(vault, issuer.offramp(), amount);
    }

    function withdraw(bytes32 id, address vault, uint256 amount) external order(id) {
        emit Withdrawn(id, vault, amount);
        _pay(vault, holderOf[vault], amount);
    }

    /// Returns another token that was sent by mistake. No card spends it, so there is no delay.
    function rescue(address vault, IERC20 asset) external onlyHolder(vault) {
        require(address(asset) != address(token), Forbidden());
        CardVault(vault).pay(asset, msg.sender, asset.balanceOf(vault));
    }

    function _handOver(address vault) internal override {
        _pay(vault, holderOf[vault], token.balanceOf(vault));
    }

    function _pay(address vault, address to, uint256 amount) private {
        require(holderOf[vault] != address(0), UnknownAccount());
        _requireBalance(vault, amount);
        CardVault(vault).pay(token, to, amount);
    }
}
