// SPDX-License-Identifier: Apache-2.0
pragma solidity 0.8.39;

import {Ownable} from "@openzeppelin/contracts/access/Ownable.sol";
import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC20Permit} from "@openzeppelin/contracts/token/ERC20/extensions/ERC20Permit.sol";
import {SignatureChecker} from "@openzeppelin/contracts/utils/cryptography/SignatureChecker.sol";

/// Stands for USDC on a local chain, with the names that USDC gives its pause and its blacklist.
contract TestToken is ERC20Permit, Ownable {
    bytes32 private constant PERMIT = keccak256(
        "Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)"
    );

    bool public paused;
    mapping(address account => bool) public isBlacklisted;

    event Pause();
    event Unpause();
    event Blacklisted(address indexed account);
    event UnBlacklisted(address indexed account);

    constructor() ERC20("Test USD", "USDC") ERC20Permit("Test USD") Ownable(msg.sender) {}

    function decimals() public pure override returns (uint8) {
        return 6;
    }

    function mint(address to, uint256 amount) external onlyOwner {
        _mint(to, amount);
    }

    function pause() external onlyOwner {
        paused = true;
        emit Pause();
    }

    function unpause() external onlyOwner {
        paused = false;
        emit Unpause();
    }

    function blacklist(address account) external onlyOwner {
        isBlacklisted[account] = true;
        emit Blacklisted(account);
    }

    function unBlacklist(address account) external onlyOwner {
        isBlacklisted[account] = false;
        emit UnBlacklisted(account);
    }

    /// Like USDC 2.2, this takes a contract's signature (EIP-1271) as well as a key's.
    function permit(address from, address spender, uint256 value, uint256 until, bytes memory proof)
        external
    {
        require(block.timestamp <= until, "permit is expired");
        bytes32 terms = keccak256(abi.encode(PERMIT, from, spender, value, _useNonce(from), until));
        bytes32 digest = _hashTypedDataV4(terms);
        require(SignatureChecker.isValidSignatureNow(from, digest, proof), "invalid signature");
        _approve(from, spender, value);
    }

    function _update(address from, address to, uint256 value) internal override {
        require(!paused, "paused");
        require(
            !isBlacklisted[from] && !isBlacklisted[to] && !isBlacklisted[msg.sender], "blacklisted"
        );
        super._update(from, to, value);
    }
}
