// The two checks. Each takes files' bytes and gives { result, score, comment }.
const { findFace, similarity } = require("./face");
const { facesCamera, measureMoves } = require("./moves");
const { decode } = require("./picture");

/** A score under `review` fails, and one of `pass` or more passes. */
const MATCH = { review: 0.35, pass: 0.6 };
const SAME_PERSON = { review: 0.35, pass: 0.5 };
const MOVE = { review: 0.6, pass: 1 };
/** From brow to chin. Strangers look alike to the model when their faces are small. */
const MIN_FACE_PIXELS = 80;

const SEVERITY = ["pass", "review", "fail"];

const band = (score, { review, pass }) =>
  score >= pass ? "pass" : score >= review ? "review" : "fail";

/** Keeps the first of the worst findings. */
class Findings {
  result = "pass";

  constructor(commentIfPassed) {
    this.comment = commentIfPassed;
  }

  add(result, comment) {
    if (SEVERITY.indexOf(result) <= SEVERITY.indexOf(this.result)) return;
    this.result = result;
    this.comment = comment;
  }

  verdict(score) {
    const percent = Math.floor(Math.max(0, Math.min(1, score)) * 100 + 1e-9);
    return { result: this.result, score: percent / 100, comment: this.comment };
  }
}

async function faceIn(bytes, place, findings, { isCard = false } = {}) {
  const picture = await decode(bytes);
  const face = picture && (await findFace(picture, { anyWayUp: isCard }));
  if (!picture) {
    findings.add("fail", `${place} is not a readable PNG or JPEG`);
  } else if (!face) {
    findings.add("fail", `no face was found in ${place}`);
  } else if (face.height < MIN_FACE_PIXELS) {
    findings.add("review", `the face in ${place} is too small`);
  } else if (!face.alone) {
    findings.add("review", `${place} shows more than one face`);
  }
  return face;
}

async function match(document, selfie) {
  const findings = new Findings("the faces match");
  const holder = await faceIn(document, "the document", findings, { isCard: true });
  const person = holder && (await faceIn(selfie, "the selfie", findings));
  if (!person) return findings.verdict(0);
  const score = similarity(holder, person);
  const result = band(score, MATCH);
  findings.add(result, result === "fail" ? "the faces differ" : "the likeness is weak");
  return findings.verdict(score);
}

/** The score is that of the weakest move. It stops at the first frame that fails. */
async function liveness(moves, frames) {
  const findings = new Findings("every move was made");
  const front = await faceIn(frames[0], "frame 1", findings);
  if (!front) return findings.verdict(0);
  if (!facesCamera(front)) findings.add("review", "frame 1 does not face the camera");
  let score = 1;
  for (const [index, move] of moves.entries()) {
    const place = `frame ${index + 2}`;
    const face = await faceIn(frames[index + 1], place, findings);
    if (!face) return findings.verdict(0);
    findings.add(band(similarity(front, face), SAME_PERSON), `${place} seems to show someone else`);
    const { [move]: strength, ...others } = measureMoves(front, face);
    findings.add(band(strength, MOVE), `${place} does not clearly show ${move}`);
    // Or one frame with several moves would answer several challenges.
    if (Math.max(...Object.values(others)) >= MOVE.pass) {
      findings.add("review", `${place} shows a move that was not asked for`);
    }
    score = Math.min(score, strength);
    if (findings.result === "fail") break;
  }
  return findings.verdict(score);
}

module.exports = { liveness, match };
