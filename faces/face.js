// Finds and describes faces. Human keeps state between steps, so calls must not overlap.
const fs = require("node:fs");
const path = require("node:path");
const tf = require("@tensorflow/tfjs-core");
const { cutSquare } = require("./picture");

// The package's list of exports hides its WebAssembly build from a plain require.
const HUMAN_FOLDER = path.join(path.dirname(require.resolve("@vladmandic/human")), "..");
const { Human } = require(path.join(HUMAN_FOLDER, "dist/human.node-wasm.js"));

const SEARCH_PIXELS = 512;
const CLOSE_UP_PIXELS = 384;
const MIN_CONFIDENCE = 0.8;

/** Points of MediaPipe's face mesh. In a pair, the first is on the left of the picture. */
const POINTS = {
  forehead: 10,
  chin: 152,
  noseTip: 4,
  eyeCorners: [33, 263],
  innerEyeCorners: [133, 362],
  upperLids: [159, 386],
  lowerLids: [145, 374],
  mouthCorners: [61, 291],
  upperLip: 13,
  lowerLip: 14,
};

const off = { enabled: false };
const human = new Human({
  backend: "wasm",
  wasmPath: path.dirname(require.resolve("@tensorflow/tfjs-backend-wasm")) + path.sep,
  modelBasePath: `file://${HUMAN_FOLDER}/models/`,
  cacheModels: false,
  // Or else a picture that is like the last one would get the last one's answer.
  cacheSensitivity: 0,
  warmup: "none",
  filter: off,
  gesture: off,
  body: off,
  hand: off,
  face: { emotion: off, detector: { minConfidence: 0.3 } },
});

function modelOnDisk(url) {
  const file = url.slice("file://".length);
  const weights = (groups) => {
    const parts = groups.flatMap((group) => group.paths);
    const bytes = parts.map((part) => fs.readFileSync(path.join(path.dirname(file), part)));
    return [groups.flatMap((group) => group.weights), new Uint8Array(Buffer.concat(bytes)).buffer];
  };
  return { load: () => tf.io.getModelArtifactsForJSON(JSON.parse(fs.readFileSync(file)), weights) };
}

async function loadModels() {
  tf.io.registerLoadRouter((url) => (String(url).startsWith("file://") ? modelOnDisk(url) : null));
  await human.load();
  // Human only logs a model that it could not load.
  if (human.models.loaded().length < 4) throw new Error("the face models could not be loaded");
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const midpoint = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

/** The faces in a square of the picture, largest first, in the picture's coordinates. */
async function detect(picture, area, closely) {
  const pixels = closely ? CLOSE_UP_PIXELS : SEARCH_PIXELS;
  const { square, source } = cutSquare(picture, area, pixels);
  const input = tf.tensor4d(Float32Array.from(square.data), [1, pixels, pixels, 3]);
  try {
    const result = await human.detect(input, {
      face: {
        detector: { maxDetected: closely ? 1 : 3 },
        iris: { enabled: closely },
        description: { enabled: closely },
      },
    });
    if (result.error) throw new Error(result.error);
    return result.face
      .filter((face) => face.faceScore >= MIN_CONFIDENCE)
      .map((face) => {
        const mesh = face.mesh.map(([x, y]) => source(x, y));
        const height = distance(mesh[POINTS.forehead], mesh[POINTS.chin]);
        return { mesh, height, certainty: face.boxScore, embedding: face.embedding };
      })
      .sort((a, b) => b.height - a.height);
  } finally {
    input.dispose();
  }
}

function areaAround({ mesh, height }) {
  const [left, right] = POINTS.eyeCorners.map((point) => mesh[point]);
  return {
    centre: midpoint(mesh[POINTS.forehead], mesh[POINTS.chin]),
    side: height * 2,
    angle: Math.atan2(right[1] - left[1], right[0] - left[0]),
  };
}

/**
 * The largest face as { mesh, height, embedding, alone }, or null. It is looked at again, level
 * and close up, so that its size and tilt in the picture matter little. A card may lie any way up.
 */
async function findFace(picture, { anyWayUp = false } = {}) {
  const centre = [picture.width / 2, picture.height / 2];
  const side = Math.max(picture.width, picture.height);
  const views = [];
  for (const quarters of anyWayUp ? [0, 1, 2, 3] : [0]) {
    views.push(await detect(picture, { centre, side, angle: (quarters * Math.PI) / 2 }, false));
  }
  // A face that is upside down is often found too, with less certainty and a senseless mesh.
  const certainty = (faces) => faces[0]?.certainty ?? 0;
  const [largest, next] = views.sort((a, b) => certainty(b) - certainty(a))[0];
  if (!largest) return null;
  const [face] = await detect(picture, areaAround(largest), true);
  return face ? { ...face, alone: !next || next.height < largest.height / 2 } : null;
}

/** From 0 to 1. */
const similarity = (a, b) => human.match.similarity(a.embedding, b.embedding);

module.exports = { HUMAN_FOLDER, POINTS, distance, findFace, loadModels, midpoint, similarity };
