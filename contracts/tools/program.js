import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";

/**
 * Says whether node was asked to run this module, which was otherwise imported.
 * @param {string} url its `import.meta.url`
 */
export function isProgram(url) {
  return Boolean(process.argv[1]) && realpathSync(process.argv[1]) === fileURLToPath(url);
}
