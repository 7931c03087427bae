"""A SoftHSM2 token of a test's own, behind tests/hsm/stalling/module.cpp."""

import os
import subprocess


class Token:
    """Give `environment` to the server, and put `settings` in its holdfast.toml."""

    def __init__(self, folder, timeout="30s"):
        self.folder = folder / "token"
        self.folder.mkdir()
        config, pin = folder / "softhsm2.conf", folder / "token.pin"
        config.write_text(f"directories.tokendir = {self.folder}\n")
        pin.write_text("4321\n")
        pin.chmod(0o600)
        self.environment = {"SOFTHSM2_CONF": str(config), "STALLING_PKCS11_FOLDER": str(folder)}
        module = os.environ["STALLING_MODULE"]
        self.settings = (f'\n[hsm]\nbackend = "pkcs11"\nmodule = "{module}"\n'
                         f'token = "test"\npin_file = "{pin}"\ntimeout = "{timeout}"\n')
        self.hang, self.fail = folder / "hang", folder / "fail"  # Touch or unlink them.
        subprocess.run(["softhsm2-util", "--init-token", "--free", "--label", "test", "--pin",
                        "4321", "--so-pin", "8765"], env=os.environ | self.environment, check=True,
                       capture_output=True)
