"""What is installed works with no checkout."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD"])


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = cls.scratch / "prefix"
        cls.output("cmake", "--install", BUILD, "--prefix", cls.prefix)

    @classmethod
    def output(cls, *words):
        environment = {"PATH": f"{cls.prefix}/bin:{os.environ['PATH']}", "HOME": cls.scratch}
        done = subprocess.run(words, cwd=cls.scratch, env=environment, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise AssertionError(f"{words} failed: {done.stdout}{done.stderr}")
        return done.stdout + done.stderr

    def test_the_binary_plays_the_demo(self):
        self.assertIn("accounts balance", self.output("holdfast", "demo", "--once"))

    def test_the_debian_package_plays_the_demo(self):
        self.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "made")
        package, = self.scratch.glob("made/holdfast_*.deb")
        self.assertIn("liblmdb0", self.output("dpkg-deb", "--field", package, "Depends"))
        self.output("dpkg-deb", "--extract", package, "root")
        self.assertIn("accounts balance", self.output("root/usr/bin/holdfast", "demo", "--once"))
        unit = (self.scratch / "root/usr/lib/systemd/system/holdfast.service").read_text()
        self.assertIn("ExecStart=/usr/bin/holdfast serve", unit)
        self.assertFalse((self.scratch / "root/usr/include").exists())

    def test_systemd_takes_the_unit_and_rates_it_as_confined(self):
        unit = self.prefix / "lib/systemd/system/holdfast.service"
        self.assertNotIn("holdfast", self.output("systemd-analyze", "verify", "--man=no", unit))
        # On its scale of 100, a unit with no hardening is exposed by about 95.
        self.output("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)

    def test_the_manual_page_is_sound_and_has_every_command(self):
        page = self.scratch / "holdfast.1"
        page.write_text(self.output("zcat", self.prefix / "share/man/man1/holdfast.1.gz"))
        self.assertEqual(self.output("groff", "-man", "-ww", "-z", page), "")
        text = self.output("groff", "-man", "-Tascii", "-P-cbou", page)
        commands = re.findall(r"^  ([a-z]+) ", self.output("holdfast", "--help"), re.MULTILINE)
        self.assertIn("serve", commands)
        for words in [*commands, "clearing ingest FILE", "restore BACKUP"]:
            self.assertIn(f"   holdfast {words}", text)
        self.assertRegex(text, r"--dir VALUE\s+The data folder \(default: holdfast-data\)")

    def test_the_manuals_links_lead_somewhere(self):
        links = [(page, target) for page in (self.prefix / "share/doc/holdfast").rglob("*.md")
                 for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text())]
        self.assertGreater(len(links), 100)
        self.assertEqual([link for link in links if not (link[0].parent / link[1]).exists()], [])

    def test_a_mistyped_command_is_named_and_help_takes_a_command(self):
        with self.assertRaisesRegex(AssertionError, "holdfast: ingets: this is not known here"):
            self.output("holdfast", "clearing", "ingets")
        self.assertIn("--archive", self.output("holdfast", "help", "verify"))

    def in_bash(self, line):
        words = " ".join(map(json.dumps, line.split(" ")))
        return self.output("bash", "-c", f"""
            source prefix/share/bash-completion/completions/holdfast
            COMP_WORDS=({words}); COMP_CWORD={line.count(" ")}
            _holdfast holdfast; echo "${{COMPREPLY[@]}}" """).split()

    def in_fish(self, line):
        return self.output("fish", "--no-config", "-c", f"""
            source prefix/share/fish/vendor_completions.d/holdfast.fish
            complete -C '{line}'""").split()

    def in_zsh(self, line):
        """With stand-ins for the two functions that need a terminal."""
        words = " ".join(map(json.dumps, line.split(" ")))
        return self.output("zsh", "-fc", f"""
            words=({words}); CURRENT=$#words; PREFIX=$words[-1]
            compadd() {{ print -l -- ${{(M)${{(P)2}}:#$PREFIX*}} }}; _files() {{ }}
            fpath=(prefix/share/zsh/vendor-completions); autoload _holdfast; _holdfast""").split()

    def test_each_shell_completes_commands_and_options(self):
        for complete in (self.in_bash, self.in_fish, self.in_zsh):
            with self.subTest(complete.__name__):
                self.assertCountEqual(complete("holdfast cl"), ["clearing", "cluster"])
                self.assertCountEqual(complete("holdfast clearing in"), ["ingest", "inspect"])
                self.assertEqual(complete("holdfast verify --json --a"), ["--archive"])
                self.assertEqual(complete("holdfast verify --dir --a"), [])
                self.assertCountEqual(complete("holdfast keys import k --usage p"), ["pin", "pvk"])

    def test_another_project_uses_the_iso8583_package(self):
        shutil.copytree(Path(__file__).parent / "consumer", self.scratch / "consumer")
        self.output("cmake", "-S", "consumer", "-B", "used", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.output("cmake", "--build", "used")
        # Bit 11 is 0020, and bit 39 is 02 in the fifth byte.
        self.assertEqual(self.output("used/consumer", "0800" "0020000000000000" "123456"),
                         "0810" "0020000002000000" "123456" "00")


if __name__ == "__main__":
    unittest.main()
