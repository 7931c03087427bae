const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { after, before, test } = require("node:test");
const sharp = require("sharp");
const { loadModels } = require("../face");
const { MOVE_NAMES } = require("../moves");
const { MAX_BYTES } = require("../picture");
const { picturesOf, tiltedPrint } = require("./pictures");

const TOP = path.join(__dirname, "../..");
let server, address, a, b;
let printed = "";

before(async () => {
  server = spawn(process.execPath, [path.join(TOP, "faces/server.js"), "--listen", "127.0.0.1:0"]);
  for (const stream of [server.stdout, server.stderr]) {
    stream.on("data", (text) => (printed += text));
  }
  await Promise.race([once(server.stdout, "data"), once(server, "close")]);
  assert.match(printed, /^faces: listening on /);
  address = printed.trim().split(" ").at(-1);
  await loadModels();
  a = await picturesOf("a");
  b = await picturesOf("b");
});

after(() => server.kill());

async function post(route, body) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const response = await fetch(`http://${address}${route}`, { method: "POST", body: text });
  return { status: response.status, ...(await response.json()) };
}

const base64 = (bytes) => bytes.toString("base64");
const match = (document, selfie) =>
  post("/match", { document: base64(document), selfie: base64(selfie) });
const liveness = (moves, frames) => post("/liveness", { moves, frames: frames.map(base64) });

async function expectVerdict(pending, result, comment = /./) {
  const verdict = await pending;
  assert.equal(verdict.result, result, JSON.stringify(verdict));
  assert.match(verdict.comment, comment);
  assert.ok(verdict.status === 200 && verdict.score >= 0 && verdict.score <= 1);
}

function cardOf(person) {
  const draw =
    "from id_cards import *; import io, sys; file = io.BytesIO();" +
    "portrait = Image.open(io.BytesIO(sys.stdin.buffer.read()));" +
    "draw_card('bi', 'Ana Cossa', datetime.date(1990, 2, 1), '110100000001B', portrait)" +
    ".save(file, 'JPEG'); sys.stdout.buffer.write(file.getvalue())";
  const cwd = path.join(TOP, "tests/system");
  return execFileSync("/usr/bin/python3", ["-B", "-c", draw], { cwd, input: person.portrait });
}

test("Holdfast asks for the moves that are judged here", () => {
  const header = fs.readFileSync(path.join(TOP, "onboarding/media/moves.hpp"), "utf8");
  assert.deepEqual(header.match(/"\w+"/g).map(JSON.parse), MOVE_NAMES);
});

test("a card matches its holder and nobody else, also in checks that overlap", async () => {
  await Promise.all([
    expectVerdict(match(cardOf(a), a.front), "pass"),
    expectVerdict(match(cardOf(a), b.front), "fail", /differ/),
  ]);
});

test("a card may lie upside down, and a selfie follows its EXIF", async () => {
  const card = await sharp(cardOf(b)).rotate(180).png().toBuffer();
  const selfie = await sharp(b.front).rotate(270).withMetadata({ orientation: 6 }).toBuffer();
  await expectVerdict(match(card, selfie), "pass");
});

test("a small face or a second one goes to review", async () => {
  const small = await sharp(a.front).resize(96).toBuffer();
  await expectVerdict(match(a.portrait, small), "review", /too small/);
  const beside = await sharp(b.front).resize(400).toBuffer();
  const pair = await sharp(a.front)
    .extend({ right: 400 })
    .composite([{ input: beside, gravity: "east" }])
    .toBuffer();
  await expectVerdict(match(a.portrait, pair), "review", /more than one/);
});

test("a picture with no face, or of another format, fails", async () => {
  await expectVerdict(match(await sharp(a.front).resize(1).toBuffer(), a.front), "fail", /no face/);
  const webp = await sharp(a.front).webp().toBuffer();
  await expectVerdict(match(webp, a.front), "fail", /PNG or JPEG/);
  await expectVerdict(match(a.front.subarray(0, 300), a.front), "fail", /PNG or JPEG/);
});

test("the moves that were asked for pass", async () => {
  for (const person of [a, b]) {
    const frames = [person.front, ...MOVE_NAMES.map((move) => person[move])];
    await expectVerdict(liveness(MOVE_NAMES, frames), "pass");
  }
});

test("a repeated still fails every move", async () => {
  for (const move of MOVE_NAMES) {
    await expectVerdict(liveness([move], [a.front, a.front]), "fail", new RegExp(move));
  }
});

test("the right frames in the wrong order fail", async () => {
  const frames = [a.front, a.open_mouth, a.turn_right, a.turn_left];
  const verdict = liveness(["open_mouth", "turn_left", "turn_right"], frames);
  await expectVerdict(verdict, "fail", /frame 3 .* turn_left/);
});

test("a move by someone else fails", async () => {
  await expectVerdict(liveness(["open_mouth"], [a.front, b.open_mouth]), "fail", /someone else/);
});

test("a tilted print neither turns nor closes its eyes", async () => {
  const swung = await tiltedPrint(b.front, 0.5);
  await expectVerdict(liveness(["turn_left"], [b.front, swung]), "fail", /turn_left/);
  const leaning = await tiltedPrint(b.front, 0, -0.7);
  await expectVerdict(liveness(["close_eyes"], [b.front, leaning]), "fail", /close_eyes/);
});

test("bad requests are refused", async () => {
  const frames = ["AA==", "AA=="];
  for (const [route, body, status] of [
    ["/other", {}, 404],
    ["/match", "{", 400],
    ["/match", "null", 400],
    ["/match", { document: "AA==", selfie: "not base64!" }, 400],
    ["/match", { document: "AA==", selfie: base64(Buffer.alloc(MAX_BYTES + 1)) }, 413],
    ["/match", " ".repeat(3 * MAX_BYTES), 413],
    ["/liveness", { moves: [], frames: ["AA=="] }, 400],
    ["/liveness", { moves: ["wink"], frames }, 400],
    ["/liveness", { moves: ["turn_left", "turn_right"], frames }, 400],
    ["/liveness", { moves: ["turn_left", "turn_left"], frames: [...frames, "AA=="] }, 400],
  ]) {
    assert.equal((await post(route, body)).status, status);
  }
});

test("it ends on SIGTERM, having printed one line", async () => {
  server.kill("SIGTERM");
  assert.deepEqual(await once(server, "close"), [0, null]);
  assert.equal(printed, `faces: listening on ${address}\n`);
});
