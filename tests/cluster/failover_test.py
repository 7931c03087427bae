"""Faults under load. After each, every answer that any node gave is held against the journal."""

import glob
import signal
import subprocess
import time
import unittest
from pathlib import Path

from harness import BINARY, Fault, Faults
from host import Link, pan, request
from nodes import active_of, wait_for
from rig import APPROVED, ClusterTest, Relay


def answer_on(link):
    try:
        return link.receive()[39]
    except OSError:
        return None


class Failover(ClusterTest):
    def test_a_standby_takes_no_traffic_and_takes_over_after_a_kill(self):
        self.start_pair()
        paths = "/readyz", "/v1/cards", "/healthz"
        self.assertEqual([self.b.http("GET", path)[0] for path in paths], [503, 503, 200])
        self.assertRaises(ConnectionRefusedError, Link, self.b.port)
        self.start_shoppers()
        self.a.kill()
        self.shoppers.wait_for_more(self.b.port)
        self.assertEqual(self.b.roles()["a"][0], "down")
        self.assertIn('holdfast_cluster_nodes{role="down"} 1',
                      self.b.fetch("GET", "/metrics")[1].decode())
        self.a.launch()
        self.a.wait_to_follow()
        self.b.kill()
        self.shoppers.wait_for_more(self.a.port)
        self.expect_the_model()

    def test_a_kill_of_etcds_leader_and_then_of_everything(self):
        self.start_pair()
        self.start_shoppers()
        leader = self.etcd.leader()
        self.etcd.kill(leader)
        self.shoppers.wait_for_more()
        self.etcd.start(leader)
        self.shoppers.wait_for_more()
        for process in (*self.etcd.processes.values(), self.a.process, self.b.process):
            process.kill()
        self.etcd.kill(0, 1, 2)
        for node in self.nodes:
            node.kill()
            node.launch()
        self.etcd.start(0, 1, 2)
        self.shoppers.wait_for_more()
        self.expect_the_model()

    def test_a_node_that_wakes_from_a_pause_answers_nothing_from_its_memory(self):
        self.start_pair()
        self.FUNDS = self.FUNDS + [500]
        self.wallets += [self.a.import_cards(self.FUNDS)[-1]["wallet_id"]]
        buyer, asker = (self.enterContext(Link(self.a.port)) for _ in range(2))
        self.a.process.send_signal(signal.SIGSTOP)
        wait_for(self.b.ready)
        with Link(self.b.port) as link:
            self.assertEqual(link.ask("0100", request(pan(8), 500))[39], APPROVED)
        buyer.send("0100", request(pan(8), 500))
        asker.send("0100", request(pan(8), 0, "310000"))
        self.a.process.send_signal(signal.SIGCONT)
        self.assertEqual([answer_on(buyer), answer_on(asker)], [None, None])
        self.a.wait_to_follow()

        self.FUNDS, self.wallets = self.FUNDS[:-1], self.wallets[:-1]
        self.start_shoppers()
        self.b.process.send_signal(signal.SIGSTOP)
        self.shoppers.wait_for_more(self.a.port)
        self.b.process.send_signal(signal.SIGCONT)
        self.shoppers.wait_for_more()
        self.expect_the_model()

    def test_a_node_that_is_cut_off_from_etcd_neither_approves_nor_reads(self):
        relays = [Relay(port) for port in self.etcd.ports]
        for relay in relays:
            self.addCleanup(relay.close)
        self.start_pair(urls=[f"http://127.0.0.1:{relay.port}" for relay in relays])
        self.start_shoppers()
        for relay in relays:
            relay.is_whole.clear()
        self.assertRaises(OSError, self.a.http, "GET", "/v1/wallets/" + self.wallets[0])
        approved = self.shoppers.approvals[self.a.port]
        self.shoppers.wait_for_more(self.b.port)
        self.assertFalse(self.a.ready())
        # What it had sent arrives only now.
        for relay in relays:
            relay.is_whole.set()
        self.a.wait_to_follow()
        self.assertEqual(self.shoppers.approvals[self.a.port], approved)
        self.expect_the_model()

    def test_without_a_quorum_nothing_is_approved(self):
        self.start_pair()
        self.start_shoppers()
        self.etcd.kill(0, 1)
        wait_for(lambda: not self.a.ready())
        approved = dict(self.shoppers.approvals)
        wait_for(lambda: "three leases" in self.a.log.read_text())
        self.assertEqual((self.shoppers.approvals, self.b.ready()), (approved, False))
        self.etcd.start(0)
        self.shoppers.wait_for_more()
        self.expect_the_model()

    def test_a_clock_that_jumps_moves_no_role_and_expires_no_hold(self):
        clock = self.etcd.scratch / "clock"
        clock.write_text("+0")
        self.start_pair(environment={
            "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
            "FAKETIME_TIMESTAMP_FILE": str(clock), "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0"})
        self.start_shoppers()

        def jump(offset):
            clock.with_suffix(".new").write_text(offset)
            clock.with_suffix(".new").rename(clock)

        def expect_alarm(is_on):
            wait_for(lambda: self.a.http("GET", "/v1/status")[1]["clock"]["paused"] == is_on)
            time.sleep(1)
            self.shoppers.wait_for_more(self.a.port)

        for offset, is_ahead in ("+40d", True), ("-40d", False):
            jump(offset)
            expect_alarm(is_ahead)
        self.assertEqual(self.shoppers.approvals[self.b.port], 0)

        # As a standby too, and across the fresh start that makes it one.
        for before, after in ("+40d", "+40d"), ("+0", "+40d"):
            jump(before)
            self.a.run("cluster", "handover", "b")
            self.a.wait_to_follow()
            jump(after)
            self.a.run("cluster", "handover", "a")
            expect_alarm(True)
            self.b.wait_to_follow()
        self.assertEqual(Path(f"/proc/{self.a.process.pid}/comm").read_text(), "holdfast\n")
        self.expect_the_model()

    def test_a_node_whose_disk_is_full_or_stuck_gives_way(self):
        faults = Faults(self.etcd.scratch)
        self.start_pair(environment=faults.environment)
        self.start_shoppers()
        faults.set(Fault.STALL_SYNC)
        self.shoppers.wait_for_more(self.b.port)
        faults.set(Fault.NONE)
        self.a.wait_to_follow()
        self.expect_the_model()

        self.a.stop()
        self.b.stop()
        self.a.configure(self.etcd.urls, "[store]\ndisk_reserve_mib = 1000000\n")
        self.a.launch()
        wait_for(lambda: self.a.roles()["a"][0] == "active")
        self.b.start()
        self.a.wait_to_follow()
        self.assertIn("free disk", self.b.run("cluster", "handover", check=False).stderr)

    def test_a_handover_goes_to_the_node_that_is_named(self):
        self.start_pair()
        self.a.stop()
        third = self.add_node("c", self.a)
        for node in self.a, third:
            node.launch()
            node.wait_to_follow()
        self.start_shoppers()
        for node in third, self.a:
            self.assertIn(f"{node.name} is active",
                          self.b.run("cluster", "handover", node.name).stdout)
            self.assertTrue(node.ready())
            self.shoppers.wait_for_more(node.port)
        self.assertIn("not a standby", self.b.run("cluster", "handover", "z", check=False).stderr)
        self.assertIs(active_of(self.nodes), self.a)
        self.expect_the_model()


class Demo(unittest.TestCase):
    def test_it_kills_the_active_node_and_finds_every_approval(self):
        done = subprocess.run([BINARY, "demo", "--cluster", "--once"],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"(?s)b approves.*None was lost")


if __name__ == "__main__":
    unittest.main()
