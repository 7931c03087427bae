"""Old journal leaves the data folder, and can still be verified."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest

from harness import BINARY, SystemTest
from host import Host, Link, pan, request

SMALL_STORE = "[store]\ncheckpoint_mib = 1\ncheckpoint_age = '1s'\njournal_file_mib = 1\n"
CARDS, OPENING = 20, 10**9


class Archive(SystemTest):
    def setUp(self):
        self.serve([OPENING] * CARDS, SMALL_STORE)
        self.archive, self.journal = self.host.scratch / "archive", self.host.dir / "journal"
        self.spent = 0

    def files(self, folder):
        return sorted(path.name for path in folder.glob("*.batches"))

    def fill(self, files):
        """Spends until the journal has so many, and the state has caught up."""
        link = self.link()
        while len(self.files(self.journal)) < files:
            for card in range(CARDS * 10):
                link.send("0200", request(pan(card % CARDS), 7))
            self.assertEqual({link.receive()[39] for _ in range(CARDS * 10)}, {"00"})
            self.spent += 70
        self.host.stop()
        self.host.start()

    def json(self, *words):
        return json.loads(self.host.run(*words, "--json").stdout)

    def refusal(self, *words):
        done = self.host.run(*words, check=False)
        self.assertEqual(done.returncode, 1, done.stdout)
        return done.stderr

    def test_it_serves_verifies_backs_up_and_rebuilds_with_an_archive(self):
        self.assertEqual(self.json("journal", "archive", self.archive)["files"], 0)
        self.fill(4)
        before = self.files(self.journal)
        moved = self.json("journal", "archive", self.archive)
        self.assertEqual(self.files(self.archive), before[:-2])
        self.assertEqual(self.files(self.journal), before[-2:])
        self.assertEqual(moved["last_batch"] + 1, int(before[-2][:16]))
        self.assertEqual(self.json("verify")["first_batch"], moved["last_batch"] + 1)
        self.assertIn("was not read", self.host.run("verify").stdout)
        self.assertEqual(self.json("verify", "--archive", self.archive)["first_batch"], 1)

        self.fill(3)
        self.host.kill()
        later = self.host.scratch / "later"
        self.assertGreater(self.json("journal", "archive", later)["files"], 0)
        self.assertIn("batches 1 to", self.refusal("verify", "--archive", later))
        self.host.run("verify", "--archive", self.archive, "--archive", later)
        self.host.start()
        self.assertEqual(self.balances(), (OPENING - self.spent, 0))

        backup, restored = self.host.scratch / "backup", self.host.scratch / "restored"
        self.assertIn("is not in it", self.host.run("backup", backup).stdout.splitlines()[-1])
        key = self.host.dir / "master.key"
        for words in (["restore", backup, "--master-key", key],
                      ["verify", "--archive", self.archive, "--archive", later]):
            subprocess.run([BINARY, *words, "--dir", restored], check=True, capture_output=True)

        self.host.stop()
        shutil.rmtree(self.host.dir / "state")
        self.assertIn("copy the archive's files back", self.refusal("serve"))
        for folder in (self.archive, later):
            shutil.copytree(folder, self.journal, dirs_exist_ok=True)
        self.host.start()
        self.assertEqual(self.balances(), (OPENING - self.spent, 0))
        self.assertEqual(self.json("verify")["first_batch"], 1)

    def test_nothing_leaves_unless_a_true_copy_stays(self):
        self.fill(4)
        self.host.stop()
        before = self.files(self.journal)
        for inside in (self.journal, self.host.dir / "state/old"):
            self.assertIn("inside a data folder", self.refusal("journal", "archive", inside))
        self.archive.mkdir()
        first = self.archive / before[0]
        first.symlink_to(self.journal / before[0])
        self.assertIn("it is no copy", self.refusal("journal", "archive", self.archive))
        first.unlink()
        with Host(BINARY) as other:  # Its first file has more batches than all of ours.
            other.start()
            with Link(other.port) as link:
                for _ in range(int(before[-1][:16]) + 100):
                    link.ask("0100", request(pan(0), 1))
            other.stop()
            shutil.copy(other.dir / "journal" / before[0], first)
        self.assertIn("it is no copy", self.refusal("journal", "archive", self.archive))
        self.assertEqual((self.files(self.journal), self.files(self.archive)), (before, before[:1]))

        # A lost file must not come to pass for one that was archived.
        shutil.move(self.journal / before[0], first)
        self.assertIn("batches 1 to", self.refusal("journal", "archive", self.archive))
        shutil.copy(first, self.journal)  # As a run that was cut short leaves it.
        self.host.run("journal", "archive", self.archive)
        self.host.run("verify", "--archive", self.archive)

        file = self.archive / before[1]
        file.write_bytes(file.read_bytes().replace(b"MERCADO", b"MERCADA"))
        self.assertIn(f"{file}: damaged: batch", self.refusal("verify", "--archive", self.archive))
        (self.journal / before[-2]).unlink()
        self.assertIn("are missing", self.refusal("verify"))

    def test_an_archive_that_overlaps_the_journal_is_checked_too(self):
        self.fill(3)
        self.host.run("journal", "archive", self.archive)
        file = self.archive / self.files(self.archive)[0]
        shutil.copytree(self.archive, self.journal, dirs_exist_ok=True)
        self.host.run("verify", "--archive", self.archive)
        with Host(BINARY) as other:
            done = other.run("verify", "--archive", self.archive, check=False)
        self.assertIn(f"{file}: it is of another deployment", done.stderr)
        file.write_bytes(file.read_bytes().replace(b"MERCADO", b"MERCADE", 1))
        self.assertIn(f"{file}: damaged: batch", self.refusal("verify", "--archive", self.archive))

    def test_a_write_protected_backup_is_read_with_no_lock_file(self):
        backup = self.host.scratch / "backup"
        self.host.run("backup", backup)
        (backup / "state/state.mdb-lock").unlink()
        for path in (*backup.glob("journal/*"), *backup.glob("state/*")):
            path.chmod(0o400)
        subprocess.run([BINARY, "verify", "--dir", backup], check=True, capture_output=True)
        self.assertEqual(list(backup.rglob("*-lock")), [])
        (backup / "backup.manifest").unlink()
        self.assertIn("was cut short", self.refusal("backup", backup))

    def test_a_backup_goes_outside_the_data_folder(self):
        link = self.host.scratch / "link"
        link.symlink_to(self.host.dir)
        for target in (self.host.dir / "copy", self.host.dir / "vault/a/b", link / "copy",
                       self.host.scratch / "missing/../link/copy"):
            self.assertIn("inside a data folder", self.refusal("backup", target))
            self.assertFalse(target.exists())
        self.host.run("backup", f"{self.host.dir}.copy")
        self.assertIn("inside a data folder", self.refusal("backup", f"{self.host.dir}.copy/more"))
        inner = self.journal / "restored"
        done = subprocess.run([BINARY, "restore", f"{self.host.dir}.copy", "--dir", inner],
                              capture_output=True, text=True)
        self.assertIn("inside a data folder", done.stderr)
        done = subprocess.run([BINARY, "init", "--dir", inner], capture_output=True, text=True)
        self.assertIn("inside a data folder", done.stderr)
        self.assertFalse(inner.exists())

    def test_a_backup_has_the_dialects_in_subfolders(self):
        (self.host.dir / "dialects/acme").mkdir(parents=True)
        (self.host.dir / "dialects/acme/v2.toml").write_text("# ours\n")
        (self.host.dir / "dialects/acme/tls.key").write_text("secret")
        backup = self.host.scratch / "backup"
        self.host.run("backup", backup)
        self.assertEqual([(path.name, path.read_text()) for path in backup.glob("dialects/*/*")],
                         [("v2.toml", "# ours\n")])

    def test_a_backup_follows_a_link_to_a_folder_but_not_round_in_a_circle(self):
        shared, backup = self.host.scratch / "etc", self.host.scratch / "backup"
        (shared / "journal").mkdir(parents=True)
        (shared / "v2.toml").write_text("# ours\n")
        (shared / "again").symlink_to(shared)
        (self.host.dir / "dialects").symlink_to(shared)
        self.host.run("backup", backup)
        self.assertEqual(list(backup.glob("dialects/**/*")), [backup / "dialects/v2.toml"])

    def test_a_backup_cannot_be_served_or_changed(self):
        host, backup = self.host, self.host.scratch / "backup"
        host.run("backup", backup)
        shutil.copy(host.dir / "master.key", backup)
        host.dir = backup
        for command in (["serve"], ["token", "reset"], ["journal", "archive", self.archive]):
            self.assertIn("this is a backup", self.refusal(*command))
        host.dir = host.scratch / "restored"
        host.run("restore", backup)

    def backup_as_a_user(self, backup):
        # Permissions bind root only without these.
        bound = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
        return subprocess.run([*bound, BINARY, "backup", backup, "--json", "--dir", self.host.dir],
                              capture_output=True, text=True)

    def make_folder(self, name, mode):
        (self.host.dir / name).mkdir(mode, parents=True)
        self.addCleanup((self.host.dir / name).chmod, 0o700)

    def test_a_backup_names_what_no_server_could_read_and_goes_on(self):
        data, backup = self.host.dir, self.host.scratch / "backup"
        self.make_folder("closed", 0)
        self.make_folder("inbox/lost+found", 0)
        (data / "dialects").symlink_to("unmounted")
        (data / "inbox/journal").symlink_to("journal")
        (data / "inbox/ours.toml").touch()
        (data / "large.toml").write_bytes(bytes(2**20 + 1))
        done = self.backup_as_a_user(backup)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(json.loads(done.stdout)["left_out"], [
            f"{data}/{name}" for name in ("closed", "dialects", "inbox/journal", "large.toml")])
        self.assertIn(f"{data}/dialects: this link leads nowhere", done.stderr)
        self.assertEqual(sorted(backup.glob("**/*.toml")),
                         [backup / "holdfast.toml", backup / "inbox/ours.toml"])
        (backup / os.fsdecode(b"\xfaltimo")).symlink_to("gone")
        self.host.dir = self.host.scratch / "restored"
        self.assertEqual(self.json("restore", backup)["left_out"], [f"{backup}/último"])

    def test_a_backup_fails_rather_than_miss_settings_that_a_server_needs(self):
        data, backup = self.host.dir, self.host.scratch / "backup"
        self.make_folder("dialects", 0o100)
        self.assertIn("dialects: cannot list it", self.backup_as_a_user(backup).stderr)
        (data / "holdfast.toml").unlink()
        self.assertIn(f"{data}/holdfast.toml: cannot open it", self.refusal("backup", backup))
        self.assertFalse(backup.exists())

    def test_a_backup_warns_of_settings_that_its_restore_could_not_use(self):
        data, scratch = self.host.dir, self.host.scratch
        self.assertNotIn("settings_error", self.json("backup", scratch / "whole"))
        settings = (data / "holdfast.toml").read_text()
        for name, lines in {
                "ours.dialect": '[[link]]\nname = "b"\nlisten = "127.0.0.1:1"\ndialect = "{}"',
                "ours.mapping": '[clearing]\nmapping = "{}"',
                "holdfast.toml": "oops ["}.items():
            (data / name).touch()
            (data / "holdfast.toml").write_text(f"{settings}\n{lines.format(name)}\n")
            backup = scratch / f"without-{name}"
            done = self.host.run("backup", backup, "--json")
            self.assertIn(f"{backup}/{name}", json.loads(done.stdout)["settings_error"])
            self.assertIn("mend the settings before you rely on this backup", done.stderr)
        self.host.dir = scratch / "restored"
        self.assertIn(f"{backup}/holdfast.toml:", self.refusal("restore", backup))
        (backup / "holdfast.toml").write_text(settings)
        self.assertNotIn("settings_error", self.json("restore", backup))

    def test_no_data_folder_is_made_around_a_backup(self):
        backups = self.host.scratch / "backups"
        self.host.run("backup", backups / "monday")
        self.host.dir = backups
        self.assertIn("monday: this data folder or backup would lie inside", self.refusal("init"))
        self.assertEqual(list(backups.iterdir()), [backups / "monday"])

    def test_a_backup_fails_rather_than_miss_a_folder_that_it_cannot_look_into(self):
        # Unlike a lack of permission, a path beyond PATH_MAX stops root too.
        subprocess.run(["mkdir", "-p", "/".join(["d" * 250] * 17)], cwd=self.host.dir, check=True)
        self.assertIn("File name too long", self.refusal("backup", self.host.scratch / "backup"))
        self.assertFalse((self.host.scratch / "backup").exists())

    def test_a_restored_cluster_node_is_told_to_take_a_new_prefix(self):
        host, backup = self.host, self.host.scratch / "backup"
        host.run("backup", backup)
        host.dir = host.scratch / "alone"
        self.assertFalse(json.loads(host.run("restore", backup, "--json").stdout)[
            "needs_new_cluster_prefix"])
        with open(backup / "holdfast.toml", "a") as settings:
            settings.write('[cluster]\nnode = "a"\netcd = ["http://127.0.0.1:2379"]\n'
                           'ca = "left-out.pem"\n')
        host.dir = host.scratch / "node"
        restored = self.json("restore", backup)
        self.assertTrue(restored["needs_new_cluster_prefix"])
        self.assertEqual(restored["missing_file"], f"{host.dir}/master.key")
        self.assertIn("cluster", restored["settings_error"])
        host.dir = host.scratch / "another"
        self.assertIn("give [cluster] a new prefix", host.run("restore", backup).stdout)

    def test_a_failed_backup_leaves_none_of_the_folders_that_it_made(self):
        scratch = self.host.scratch
        (scratch / "full").mkdir()
        (scratch / "full/file").touch()
        self.assertIn("must be empty", self.refusal("backup", scratch / "a/b/../../full"))
        self.assertFalse((scratch / "a").exists())
        self.assertTrue((scratch / "full/file").exists())
        self.assertIn(f"{scratch}/full/file: this is not a folder",
                      self.refusal("backup", scratch / "full/file/copy"))

    def test_a_backup_in_memory_draws_a_warning(self):
        with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
            self.assertIn(f"{memory} is on a file system in memory",
                          self.host.run("backup", memory).stderr)


if __name__ == "__main__":
    unittest.main()
