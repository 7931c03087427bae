// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {CardModule} from "./CardModule.sol";
import {ISafe, ISafeFactory} from "./ISafe.sol";
import {Forbidden, IIssuer, Orders} from "./Orders.sol";

/// Makes spending accounts: new Safes, two of two, with no fallback handler and only our module.
contract CardAccounts is Orders {
    CardModule public immutable module;
    address public immutable singleton;
    ISafeFactory public immutable factory;
    CardAccounts private immutable _self = this;
    bool public transient isOpening;

    event Opened(bytes32 indexed id, address indexed party, uint256 amount);

    constructor(IIssuer issuer_, IERC20 token_, address singleton_, ISafeFactory factory_)
        Orders(issuer_, token_)
    {
        module = new CardModule(issuer_, token_);
        singleton = singleton_;
        factory = factory_;
    }

    function open(bytes32 id, address holder, address cosigner, address sessionKey, uint256 cap)
        external
        order(id)
    {
        uint256 salt = uint256(keccak256(abi.encode(id, sessionKey, cap)));
        isOpening = true;
        address safe = factory.createProxyWithNonce(singleton, _setup(holder, cosigner), salt);
        isOpening = false;
        module.register(safe, holder, cosigner, sessionKey, cap);
        emit Opened(id, safe, 0);
    }

    /// Runs as the new Safe, by its setup's delegatecall. The factory is open to all, but a copy of
    /// our call to it fails here, so nobody can take the address first.
    function prepareSafe() external {
        require(_self.isOpening(), Forbidden());
        ISafe(address(this)).enableModule(address(module));
    }

    function _setup(address holder, address cosigner) private view returns (bytes memory) {
        address[] memory owners = new address[](2);
        (owners[0], owners[1]) = (holder, cosigner);
        bytes memory prepare = abi.encodeCall(this.prepareSafe, ());
        address none = address(0);
        return
            abi.encodeCall(ISafe.setup, (owners, 2, address(this), prepare, none, none, 0, none));
    }
}
