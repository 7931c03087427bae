// Holdfast's API. A real wallet would reach it through its card program's servers, which keep the
// token.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 100;
/** Longer than finality takes on any chain that is of use for cards. */
const PATIENCE_MS = 60 * 60 * 1000;

export class Refusal extends Error {
  /**
   * @param {string} request
   * @param {number} status
   * @param {{field: string, message: string, code: string}[]} errors
   */
  constructor(request, status, errors = []) {
    super(`${request} gave ${status}: ${errors.map((error) => error.message).join("; ")}`);
    this.status = status;
    this.errors = errors;
  }
}

export class Holdfast {
  #url;
  #token;

  /**
   * @param {string} url such as http://127.0.0.1:8080
   * @param {string} token
   */
  constructor(url, token) {
    this.#url = url.replace(/\/$/, "");
    this.#token = token;
  }

  /**
   * Throws a Refusal for any status but success.
   * @param {string} method
   * @param {string} path under /v1
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  async request(method, path, body) {
    const headers = { Authorization: `Bearer ${this.#token}`, "Content-Type": "application/json" };
    if (method === "POST") headers["Idempotency-Key"] = randomUUID();
    const reply = await fetch(`${this.#url}/v1${path}`,
      { method, headers, body: JSON.stringify(body) });
    const answer = await reply.json();
    if (!reply.ok) throw new Refusal(`${method} ${path}`, reply.status, answer.errors);
    return answer;
  }

  /** @param {string} path */
  get(path) {
    return this.request("GET", path);
  }

  /**
   * @param {string} path
   * @param {object} [body]
   */
  post(path, body = {}) {
    return this.request("POST", path, body);
  }

  /**
   * Reads `path` until the answer satisfies `isReady`, and returns that answer.
   * @param {string} path
   * @param {(answer: any) => boolean} isReady
   */
  async waitFor(path, isReady) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const answer = await this.get(path);
      if (isReady(answer)) return answer;
    }
    throw new Error(`${path} did not change as expected`);
  }
}
