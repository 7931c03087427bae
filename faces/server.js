// The face service: see docs/identity-checks.md. It stores and logs nothing of a request.
const http = require("node:http");
const { parseArgs } = require("node:util");
const { liveness, match } = require("./checks");
const { loadModels } = require("./face");
const { MOVE_NAMES } = require("./moves");
const { MAX_BYTES } = require("./picture");

const MAX_REQUESTS = 8;
/** A picture in base64, with room for escapes and the JSON around it. */
const MAX_PICTURE_TEXT_BYTES = MAX_BYTES * 1.4;

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

function bytesOf(text, field) {
  if (typeof text !== "string" || text === "" || /[^\w+/=\r\n-]/.test(text)) {
    throw new Refusal(400, `${field} must be a picture in base64`);
  }
  const bytes = Buffer.from(text, "base64");
  if (bytes.length > MAX_BYTES) throw new Refusal(413, `${field} may have ${MAX_BYTES} bytes`);
  return bytes;
}

function prepareMatch({ document, selfie }) {
  const pictures = [bytesOf(document, "document"), bytesOf(selfie, "selfie")];
  return () => match(...pictures);
}

function prepareLiveness({ moves, frames }) {
  const known = Array.isArray(moves) && moves.every((move) => MOVE_NAMES.includes(move));
  if (!known || moves.length === 0 || new Set(moves).size !== moves.length) {
    throw new Refusal(400, `moves must be distinct, and among ${MOVE_NAMES.join(", ")}`);
  }
  if (!Array.isArray(frames) || frames.length !== moves.length + 1) {
    throw new Refusal(400, "frames must have one facing the camera, and then one for each move");
  }
  const pictures = frames.map((frame, index) => bytesOf(frame, `frames[${index}]`));
  return () => liveness(moves, pictures);
}

const ROUTES = new Map([
  ["/match", { prepare: prepareMatch, maxPictures: 2 }],
  ["/liveness", { prepare: prepareLiveness, maxPictures: MOVE_NAMES.length + 1 }],
]);

async function readJson(request, maxBytes) {
  const chunks = [];
  let size = 0;
  // The excess is read and dropped, since a client that is still sending would miss the answer.
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= maxBytes) chunks.push(chunk);
  }
  if (size > maxBytes) throw new Refusal(413, "the request is too large");
  try {
    return JSON.parse(Buffer.concat(chunks)) ?? {};
  } catch {
    throw new Refusal(400, "the body is not JSON");
  }
}

let requestsInHand = 0;
let lastCheck = Promise.resolve();

async function verdictFor(request) {
  const route = ROUTES.get(request.url);
  if (!route) throw new Refusal(404, "the routes are /match and /liveness");
  if (request.method !== "POST") throw new Refusal(405, "use POST");
  if (requestsInHand >= MAX_REQUESTS) throw new Refusal(503, "too many checks are waiting");
  requestsInHand++;
  try {
    const { socket } = request;
    const maxBytes = route.maxPictures * MAX_PICTURE_TEXT_BYTES;
    const check = route.prepare(await readJson(request, maxBytes));
    const verdict = lastCheck.then(() => (socket.destroyed ? {} : check()));
    lastCheck = verdict.catch(() => {});
    return await verdict;
  } finally {
    requestsInHand--;
  }
}

async function answer(request, response) {
  let status = 200;
  const body = await verdictFor(request).catch((error) => {
    status = error instanceof Refusal ? error.status : 500;
    if (status === 500 && request.complete) console.error(`faces: ${error.stack}`);
    return { error: status === 500 ? "the check could not be run" : error.message };
  });
  const text = JSON.stringify(body);
  response.writeHead(status, {
    "Content-Type": "application/json",
    "Content-Length": Buffer.byteLength(text),
  });
  response.end(text);
}

function stop(error) {
  console.error(`faces: ${error.message}`);
  process.exit(1);
}

async function main() {
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => process.exit(0));
  const { listen } = parseArgs({ options: { listen: { type: "string" } } }).values;
  const address = /^(.+):(\d{1,5})$/.exec(listen ?? "");
  if (!address) throw new Error("usage: server.js --listen HOST:PORT");
  const [, host, port] = address;
  await loadModels();
  const server = http.createServer({ requestTimeout: 60_000 }, answer).on("error", stop);
  server.listen(Number(port), host.replace(/^\[|\]$/g, ""), () => {
    console.log(`faces: listening on ${host}:${server.address().port}`);
  });
}

main().catch(stop);
