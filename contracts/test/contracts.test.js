// These share one chain and one deployment, and run one at a time.
import assert from "node:assert/strict";
import { test } from "node:test";
import "./issuer.js";
import "./escrow.js";
import "./vaults.js";
import "./accounts.js";
import { world } from "./world.js";

test("the local chain stops when it is told to", async () => {
  world.stop();
  await world.stopped;
  await assert.rejects(fetch(world.settings.rpc[0]));
});
