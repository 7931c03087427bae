// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {Forbidden, Orders, TooEarly} from "./Orders.sol";

/// A holder's way out, which needs nobody else and which nobody else can stop. The delay lets the
/// purchases that were approved before it clear.
abstract contract Exits is Orders {
    mapping(address account => address) public holderOf;
    /// When the exit may finish, or zero if none has started.
    mapping(address account => uint256) public exitAt;

    event ExitStarted(address indexed account, uint256 value);
    event ExitCancelled(address indexed account, uint256 value);
    event ExitFinished(address indexed account, uint256 value);

    error AlreadyExiting();
    error NotExiting();

    modifier onlyHolder(address account) {
        require(msg.sender == holderOf[account], Forbidden());
        _;
    }

    function startExit(address account) external onlyHolder(account) {
        require(exitAt[account] == 0, AlreadyExiting());
        exitAt[account] = block.timestamp + issuer.delay();
        emit ExitStarted(account, exitAt[account]);
    }

    function cancelExit(address account) external onlyHolder(account) {
        _endExit(account);
        emit ExitCancelled(account, 0);
    }

    function finishExit(address account) external onlyHolder(account) {
        require(block.timestamp >= exitAt[account], TooEarly(exitAt[account]));
        _endExit(account);
        emit ExitFinished(account, 0);
        _handOver(account);
    }

    function _handOver(address account) internal virtual;

    function _endExit(address account) private {
        require(exitAt[account] != 0, NotExiting());
        delete exitAt[account];
    }
}
