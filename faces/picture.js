// A picture is { data, width, height }, with three bytes a pixel.
const sharp = require("sharp");

const MAX_BYTES = 10 * 1024 * 1024;
const MAX_PIXELS = 250e6;
const WORKING_SIDE = 1280;

// The cache would keep pictures after their request, and no other decoder need see an upload.
sharp.cache(false);
sharp.concurrency(1);
sharp.block({ operation: ["VipsForeignLoad"] });
sharp.unblock({ operation: ["VipsForeignLoadJpegBuffer", "VipsForeignLoadPngBuffer"] });

/** Upright by its EXIF and no larger than is useful, or null if it is not a PNG or JPEG. */
async function decode(bytes) {
  try {
    const { data, info } = await sharp(bytes, { limitInputPixels: MAX_PIXELS, failOn: "error" })
      .timeout({ seconds: 20 })
      .rotate()
      .resize(WORKING_SIDE, WORKING_SIDE, { fit: "inside", withoutEnlargement: true })
      .flatten({ background: "white" })
      .toColourspace("srgb")
      .raw()
      .toBuffer({ resolveWithObject: true });
    return { data, width: info.width, height: info.height };
  } catch {
    return null;
  }
}

/** A new picture whose pixel at (x, y) is the old one's at `source(x, y)`. Edges are continued. */
function remap(picture, width, height, source) {
  const old = picture.data;
  const data = Buffer.alloc(width * height * 3);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const from = source(x, y);
      const u = Math.max(0, Math.min(from[0], picture.width - 1.001));
      const v = Math.max(0, Math.min(from[1], picture.height - 1.001));
      const right = u % 1;
      const down = v % 1;
      const corner = (Math.floor(v) * picture.width + Math.floor(u)) * 3;
      for (let at = corner; at < corner + 3; at++) {
        const below = at + picture.width * 3;
        const upper = old[at] + (old[at + 3] - old[at]) * right;
        const lower = old[below] + (old[below + 3] - old[below]) * right;
        data[to++] = upper + (lower - upper) * down + 0.5;
      }
    }
  }
  return { data, width, height };
}

/** The square of `side` around `centre`, turned by `angle`, and where each pixel came from. */
function cutSquare(picture, { centre, side, angle }, pixels) {
  const cos = (Math.cos(angle) * side) / pixels;
  const sin = (Math.sin(angle) * side) / pixels;
  const source = (x, y) => [
    centre[0] + (x - pixels / 2) * cos - (y - pixels / 2) * sin,
    centre[1] + (x - pixels / 2) * sin + (y - pixels / 2) * cos,
  ];
  return { square: remap(picture, pixels, pixels, source), source };
}

module.exports = { MAX_BYTES, cutSquare, decode, remap };
