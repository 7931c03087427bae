// Measures a move as a change in the face's shape. Two views of a flat print differ only by a
// perspective map, so the best such map between the frames is taken out first.
const { POINTS, distance, midpoint } = require("./face");

/** Points that no expression moves much: temples, brow, eye corners, cheeks and the nose's base. */
const ANCHORS = [
  10, 67, 297, 21, 251, 127, 356, 234, 454, 93, 323, 33, 263, 133, 362, 168, 98, 327,
];

/** With the outer corners of the eyes at (-0.5, 0) and (0.5, 0). */
function levelled(mesh) {
  const [left, right] = POINTS.eyeCorners.map((point) => mesh[point]);
  const [cx, cy] = midpoint(left, right);
  const [dx, dy] = [right[0] - left[0], right[1] - left[1]];
  const square = dx * dx + dy * dy;
  return mesh.map(([x, y]) => [
    ((x - cx) * dx + (y - cy) * dy) / square,
    ((y - cy) * dx - (x - cx) * dy) / square,
  ]);
}

/** Each row is an equation's coefficients and then its right side. */
function leastSquares(rows) {
  const unknowns = rows[0].length - 1;
  const system = Array.from({ length: unknowns }, (_, i) =>
    rows[0].map((_, j) => rows.reduce((sum, row) => sum + row[i] * row[j], 0)),
  );
  for (const [i, pivot] of system.entries()) {
    for (const row of system.filter((other) => other !== pivot)) {
      const factor = row[i] / pivot[i];
      pivot.forEach((value, j) => (row[j] -= factor * value));
    }
  }
  return system.map((row, i) => row[unknowns] / row[i]);
}

/** `mesh` under the perspective map that brings its anchors nearest to those of `target`. */
function laidOver(mesh, target) {
  const [a, b, c, d, e, f, g, h] = leastSquares(
    ANCHORS.flatMap((point) => {
      const [x, y] = mesh[point];
      const [u, v] = target[point];
      return [
        [x, y, 1, 0, 0, 0, -u * x, -u * y, u],
        [0, 0, 0, x, y, 1, -v * x, -v * y, v],
      ];
    }),
  );
  return mesh.map(([x, y]) => {
    const depth = g * x + h * y + 1;
    return [(a * x + b * y + c) / depth, (d * x + e * y + f) / depth];
  });
}

const noseOffset = (mesh) => mesh[POINTS.noseTip][0];
const lipGap = (mesh) => distance(mesh[POINTS.upperLip], mesh[POINTS.lowerLip]);

/** The eyes' height over their width. */
function eyeOpening(mesh) {
  const both = (from, to) =>
    distance(mesh[from[0]], mesh[to[0]]) + distance(mesh[from[1]], mesh[to[1]]);
  return both(POINTS.upperLids, POINTS.lowerLids) / both(POINTS.eyeCorners, POINTS.innerEyeCorners);
}

/**
 * Each gives 1 for a move that is just clear. Lengths are in spans of the eyes. The names are those
 * of onboarding/media/moves.hpp. In a frame that is not mirrored, a person's left is on the right.
 */
const MOVES = {
  turn_left: (before, after) => (noseOffset(after) - noseOffset(before)) / 0.1,
  turn_right: (before, after) => (noseOffset(before) - noseOffset(after)) / 0.1,
  open_mouth: (before, after) => (lipGap(after) - lipGap(before)) / 0.12,
  // They must also be narrow as seen, or a first frame that is stretched would do.
  close_eyes: (before, after, seen) =>
    Math.min((1 - eyeOpening(after) / eyeOpening(before)) / 0.35, (0.35 - eyeOpening(seen)) / 0.1),
};

/** How strongly `face` shows each move, by name, against the same person's `front`. */
function measureMoves(front, face) {
  const before = levelled(front.mesh);
  const seen = levelled(face.mesh);
  const after = laidOver(seen, before);
  return Object.fromEntries(
    Object.entries(MOVES).map(([name, measure]) => [name, measure(before, after, seen) || 0]),
  );
}

const facesCamera = (face) => Math.abs(noseOffset(levelled(face.mesh))) < 0.2;

module.exports = { MOVE_NAMES: Object.keys(MOVES), facesCamera, measureMoves };
