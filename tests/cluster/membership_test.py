"""Joining, seeding, trimming and leaving, and TLS to etcd."""

import base64
import shutil
import socket
import subprocess
import time
import types
import unittest

from host import Link, pan, request
from nodes import Etcd, wait_for
from onboarding import Client, png
from rig import APPROVED, ClusterTest

QUOTA_MIB = 32


def client_of(node):
    test = types.SimpleNamespace(host=node, exchanges=[], assertIn=unittest.TestCase().assertIn)
    return Client(test, (node.dir / "admin.token").read_text().strip())


def buy(node, amount):
    with Link(node.port) as link:
        return link.ask("0100", request(pan(0), amount))[39]


def held_on(node, wallet):
    return node.http("GET", "/v1/wallets/" + wallet)[1]["held"]


class Membership(ClusterTest):
    def etcd_flags(self):
        return [f"--quota-backend-bytes={QUOTA_MIB << 20}"]

    def empty_node(self, name, first, more="", urls=None):
        node = self.add_node(name, more=more, urls=urls)
        for part in "journal", "state":
            shutil.rmtree(node.dir / part)
        for secret in "master.key", "admin.token":
            shutil.copy(first.dir / secret, node.dir)
        return node

    def refusal_of(self, node):
        return node.run("serve", check=False).stderr

    def test_a_single_node_joins_with_its_data_and_leaves_with_the_clusters(self):
        a = self.add_node("a")
        a.configure(None)
        a.start()
        wallet = a.import_cards([1000])[0]["wallet_id"]
        self.assertEqual(buy(a, 100), APPROVED)
        a.stop()
        a.configure(self.etcd.urls)
        a.start()
        self.assertIn("leave the cluster", a.run("keys", "rotate-master", check=False).stderr)
        self.assertIn("another deployment", self.refusal_of(self.add_node("stranger")))
        b = self.empty_node("b", a)
        b.launch()
        b.wait_to_follow()
        twin = self.empty_node("a", a)
        twin.launch()
        wait_for(lambda: "has the name a" in twin.log.read_text())
        twin.stop()
        a.stop()
        wait_for(b.ready)
        self.assertEqual(buy(b, 20), APPROVED)

        a.configure(None)
        self.assertIn("cluster leave", self.refusal_of(a))
        a.configure(self.etcd.urls)
        self.assertIn("b is active", a.run("cluster", "leave", check=False).stderr)
        b.stop()
        a.run("cluster", "leave")
        self.assertIn("etcd does not have this folder's cluster", self.refusal_of(b))
        a.configure(None)
        a.start()
        self.assertEqual(held_on(a, wallet), 120)
        self.assertEqual(buy(a, 3), APPROVED)
        a.stop()

        # Each now has a history of its own, and neither is overwritten.
        b.run("cluster", "leave", "--force")
        b.start()
        self.assertEqual(b.http("GET", "/v1/status")[1]["store"]["epoch"], 2)
        a.configure(self.etcd.urls)
        self.assertIn("batches that the cluster's does not", self.refusal_of(a))
        a.run("verify")

    def test_a_second_node_of_one_name_is_refused(self):
        first = self.add_node("a")
        twin = self.add_node("a", first)
        first.start()
        self.assertIn("has the name a", self.refusal_of(twin))
        self.assertTrue(first.ready())

    def test_a_standby_warns_that_its_port_is_taken_and_serves_once_it_is_free(self):
        a = self.add_node("a")
        b = self.empty_node("b", a)
        # This would fail a backup, but a seed looks for no settings.
        subprocess.run(["mkdir", "-p", "/".join(["d" * 250] * 17)], cwd=a.dir, check=True)
        a.start()
        with socket.create_server(("127.0.0.1", b.port)):
            b.launch()
            b.wait_to_follow()
        self.assertIn("link processor could not open if this node took over", b.log.read_text())
        self.assertNotIn("could not open", a.log.read_text())
        a.stop()
        wait_for(b.ready)

    def test_documents_and_erasures_reach_the_standbys(self):
        self.start_pair()
        owner, scan = client_of(self.a), png("x" * 700_000)
        kept, erased = (owner.post("/customers", {"name": name})["id"] for name in ("Ana", "Bento"))
        file = owner.upload("bank_proof", scan, customer_id=kept)
        owner.upload("bank_proof", customer_id=erased)
        owner.post(f"/customers/{erased}/erase", {"reason": "He asked"})
        wait_for(lambda: not (self.a.dir / "vault/2").exists())
        late = self.empty_node("c", self.a)
        late.launch()
        late.wait_to_follow()
        for node in self.b, late:
            self.a.run("cluster", "handover", node.name)
            wait_for(node.ready)
            owner = client_of(node)
            self.assertEqual(owner.get(f"/files/{file}/content"), scan)
            self.assertEqual([row["name"] for row in owner.get("/customers")["data"]][-2:],
                             [None, "Ana"])
            self.assertEqual(((node.dir / "vault/keys").read_bytes()[32:60],
                              (node.dir / "vault/2").exists()), (bytes(28), False))
            owner.post("/customers", {"name": node.name})
        self.expect_one_journal()

    def test_etcd_stays_under_its_quota_while_a_standby_is_dead(self):
        self.start_pair(f"quota_mib = {QUOTA_MIB}\n")
        self.b.kill()
        owner = client_of(self.a)
        customer = owner.post("/customers", {"name": "Ana"})["id"]
        # Twice the quota, at about 5 MB a second.
        for number in range(64):
            file = owner.upload("bank_proof", png(f"{number:04}" * 250_000), customer_id=customer)
            time.sleep(0.15)
        self.assertEqual(buy(self.a, 7), APPROVED)
        self.assertNotIn("alarms", self.etcd.ask(0, "maintenance/alarm", {"action": "GET"}))
        self.assertIn("b is left to seed itself again", self.a.log.read_text())
        self.b.launch()
        wait_for(lambda: "seeds itself from" in self.b.log.read_text())
        self.b.wait_to_follow()
        self.assertIn("b is up", self.a.run("cluster", "forget", "b", check=False).stderr)

        def entries():
            keys = {"key": b"/holdfast/log/", "range_end": b"/holdfast/log0"}
            asked = {name: base64.b64encode(key).decode() for name, key in keys.items()}
            return int(self.etcd.ask(0, "kv/range", asked | {"count_only": True}).get("count", 0))

        wait_for(lambda: entries() < 5)
        self.a.stop()
        wait_for(self.b.ready)
        self.assertEqual((held_on(self.b, self.wallets[0]),
                          len(client_of(self.b).get(f"/files/{file}/content")) > 10**6), (7, True))
        self.b.run("cluster", "forget", "a")
        self.assertEqual(list(self.b.roles()), ["b"])
        self.b.run("verify")

    def test_mutual_tls_to_etcd_and_between_the_nodes(self):
        def certify(name, *signer):
            made = self.etcd.scratch / name
            subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                            "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={name}",
                            "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", f"{made}.key",
                            "-out", f"{made}.pem", *signer], check=True, capture_output=True)
            return made

        ca = certify("ca")
        own, stray = certify("node", "-CA", f"{ca}.pem", "-CAkey", f"{ca}.key"), certify("stray")
        secure = self.enterContext(Etcd(
            "--client-cert-auth", "--trusted-ca-file", f"{ca}.pem", "--cert-file", f"{own}.pem",
            "--key-file", f"{own}.key", scheme="https"))

        def files(made):
            return f'ca = "{ca}.pem"\ncertificate = "{made}.pem"\nprivate_key = "{made}.key"\n'

        a = self.add_node("a", more=files(own), urls=secure.urls)
        a.start()
        wallet = a.import_cards([1000] * 5000)[0]["wallet_id"]
        secure.kill(0)
        wait_for(lambda: a.ready() and buy(a, 5) == APPROVED)
        b = self.empty_node("b", a, files(stray), secure.urls)
        self.assertEqual(b.roles(), {})
        b.configure(secure.urls, files(own))
        b.launch()
        b.wait_to_follow()
        self.assertIn("seeds itself from https://", b.log.read_text())
        a.stop()
        wait_for(b.ready)
        self.assertEqual(held_on(b, wallet), 5)
        b.configure(["http://192.0.2.1:2379"])
        self.assertIn("must be https", b.run("cluster", "status", check=False).stderr)


if __name__ == "__main__":
    unittest.main()
