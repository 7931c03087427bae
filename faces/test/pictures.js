// Makes pictures of two people from the portraits that Human ships. Their moves are painted by
// warping one photo, so they exercise the service's rules and say nothing of real people's moves.
// Usage: node pictures.js OUTDIR
const fs = require("node:fs");
const path = require("node:path");
const sharp = require("sharp");
const { HUMAN_FOLDER, POINTS, distance, findFace, loadModels, midpoint } = require("../face");
const { decode, remap } = require("../picture");

const SIDE = 480;

const shipped = (file) => fs.readFileSync(path.join(HUMAN_FOLDER, file));
const PEOPLE = {
  a: () => sharp(Buffer.from(String(shipped("src/sample.ts")).split("`")[1], "base64")),
  b: () =>
    sharp(shipped("assets/screenshot-faceid.jpg")).extract({
      left: 17,
      top: 145,
      width: 134,
      height: 134,
    }),
};

const edit = ({ data, width, height }) => sharp(data, { raw: { width, height, channels: 3 } });
const jpeg = (picture) => edit(picture).jpeg({ quality: 92 }).toBuffer();
const warp = (picture, source) => remap(picture, picture.width, picture.height, source);
const bell = (x, y, [cx, cy], wide, tall = wide) =>
  Math.exp(-(((x - cx) / wide) ** 2) - ((y - cy) / tall) ** 2);
const spanOf = (mesh) => distance(...POINTS.eyeCorners.map((point) => mesh[point]));

/** Gives each pixel the colour that `colourAt` returns, if any. */
function paint(picture, colourAt) {
  for (let at = 0; at < picture.width * picture.height; at++) {
    const colour = colourAt(at % picture.width, Math.floor(at / picture.width));
    if (colour) picture.data.set(colour, at * 3);
  }
  return picture;
}

/** What is nearer the camera slides further: the face a little, and the nose more. */
function turn(picture, mesh, direction) {
  const span = spanOf(mesh);
  const nose = mesh[POINTS.noseTip];
  return warp(picture, (x, y) => {
    const cheeks = x - direction * span * 0.21 * bell(x, y, nose, span * 0.65, span * 1.3);
    return [cheeks - direction * span * 0.15 * bell(cheeks, y, nose, span * 0.25, span * 0.35), y];
  });
}

function openMouth(picture, mesh) {
  const span = spanOf(mesh);
  const [left, right] = POINTS.mouthCorners.map((point) => mesh[point]);
  const [centre, seam] = midpoint(mesh[POINTS.upperLip], mesh[POINTS.lowerLip]);
  const across = (x, wider = 1) => (x - centre) / ((distance(left, right) / 2) * wider);
  const drop = (x, wider) => span * 0.24 * Math.max(0, 1 - across(x, wider) ** 2) ** 0.7;
  const dropped = warp(picture, (x, y) =>
    y < seam ? [x, y] : [x, Math.max(seam, y - drop(x, 1 + (2 * (y - seam)) / span))],
  );
  return paint(dropped, (x, y) => {
    if (y < seam || y >= seam + drop(x)) return null;
    return y < seam + span * 0.04 && Math.abs(across(x)) < 0.6 ? [205, 200, 190] : [45, 15, 20];
  });
}

/** Stretches the skin below each eye up over it, and draws the lashes. */
function closeEyes(picture, mesh) {
  const span = spanOf(mesh);
  return [0, 1].reduce((before, eye) => {
    const [outer, inner] = [mesh[POINTS.eyeCorners[eye]], mesh[POINTS.innerEyeCorners[eye]]];
    const [cx, cy] = midpoint(outer, inner);
    const arch = (x) => Math.max(0, 1 - ((x - cx) / (distance(outer, inner) * 0.62)) ** 2);
    const level = (x) => cy + ((x - cx) * (inner[1] - outer[1])) / (inner[0] - outer[0]);
    const lashes = (x) => level(x) + span * 0.03 * arch(x);
    const covered = warp(before, (x, y) => {
      const above = (level(x) - span * 0.025 - y) / (span * 0.085);
      return Math.abs(above) < Math.sqrt(arch(x)) ? [x, cy + span * (0.2 - 0.03 * above)] : [x, y];
    });
    return paint(covered, (x, y) =>
      Math.abs(y - lashes(x)) < span * 0.013 * Math.sqrt(arch(x)) ? [40, 28, 28] : null,
    );
  }, picture);
}

/** JPEG files by name: portrait, front and each move. The models must be loaded. */
async function picturesOf(person) {
  const front = await decode(await PEOPLE[person]().resize(SIDE, SIDE).png().toBuffer());
  const { mesh } = await findFace(front);
  return {
    portrait: await edit(front).resize(300, 380).modulate({ saturation: 0.7 }).jpeg().toBuffer(),
    front: await jpeg(front),
    turn_left: await jpeg(turn(front, mesh, 1)),
    turn_right: await jpeg(turn(front, mesh, -1)),
    open_mouth: await jpeg(openMouth(front, mesh)),
    close_eyes: await jpeg(closeEyes(front, mesh)),
  };
}

/** A flat print of the photo, swung about its upright axis and its level one, in radians. */
async function tiltedPrint(photo, yaw, pitch = 0) {
  const picture = await decode(photo);
  const middle = picture.width / 2;
  const away = picture.width * 1.5;
  return jpeg(
    warp(picture, (x, y) => {
      const [u, v] = [x - middle, y - middle];
      const depth = 1 - (u * Math.tan(yaw) + v * Math.tan(pitch)) / away;
      return [middle + u / Math.cos(yaw) / depth, middle + v / Math.cos(pitch) / depth];
    }),
  );
}

async function main(folder) {
  await loadModels();
  for (const person of Object.keys(PEOPLE)) {
    fs.mkdirSync(path.join(folder, person), { recursive: true });
    for (const [name, bytes] of Object.entries(await picturesOf(person))) {
      fs.writeFileSync(path.join(folder, person, `${name}.jpg`), bytes);
    }
  }
}

if (require.main === module) {
  if (process.argv.length !== 3) {
    console.error("usage: pictures.js OUTDIR");
    process.exit(2);
  }
  main(process.argv[2]);
}

module.exports = { picturesOf, tiltedPrint };
