// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

/// What is called of a Safe 1.4.1. An operation of 0 is a plain call.
interface ISafe {
    function setup(
        address[] calldata owners,
        uint256 threshold,
        address delegate,
        bytes calldata delegateData,
        address fallbackHandler,
        address paymentToken,
        uint256 payment,
        address paymentReceiver
    ) external;
    function execTransactionFromModuleReturnData(
        address to,
        uint256 value,
        bytes calldata data,
        uint8 operation
    ) external returns (bool success, bytes memory returned);
    function enableModule(address module) external;
    function disableModule(address previous, address module) external;
    function removeOwner(address previous, address owner, uint256 threshold) external;
    function getOwners() external view returns (address[] memory);
    function getModulesPaginated(address start, uint256 count)
        external
        view
        returns (address[] memory modules, address next);
}

interface ISafeFactory {
    function createProxyWithNonce(address singleton, bytes calldata initializer, uint256 salt)
        external
        returns (address);
}
