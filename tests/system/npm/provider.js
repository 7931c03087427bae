// An OpenID provider that we did not write, under Keycloak's paths and with Keycloak's claims.
// It prints its issuer, and then answers each line of standard input with "done":
//   rotate ALGORITHM keep|drop   a new key signs, and the old ones stay listed or not
//   stop, start                  an outage, after which it has the same port and keys
const crypto = require("node:crypto");
const { once } = require("node:events");
const http = require("node:http");
const readline = require("node:readline");

const realm = "/realms/holdfast";
const endpoints = "/protocol/openid-connect";

function newKey(alg, use) {
  const { privateKey } = alg === "ES256"
    ? crypto.generateKeyPairSync("ec", { namedCurve: "P-256" })
    : crypto.generateKeyPairSync("rsa", { modulusLength: 2048 });
  return { ...privateKey.export({ format: "jwk" }), alg, use, kid: crypto.randomUUID() };
}

// With no browser to sign in with, the token request says whom the token is for.
function asKeycloak(context, _token, { payload }) {
  const { subject, roles, audience, seconds } = JSON.parse(context.get("X-Claims"));
  Object.assign(payload, {
    typ: "Bearer",
    sub: subject,
    preferred_username: subject,
    aud: [audience, "account"],
    exp: payload.iat + seconds,
    realm_access: { roles: ["default-roles-holdfast", "offline_access", ...roles] },
  });
}

// The first key signs.
function configuration(keys) {
  const { alg, kid } = keys[0];
  return {
    jwks: { keys },
    clients: [{
      client_id: "tests",
      client_secret: "secret",
      grant_types: ["client_credentials"],
      response_types: [],
      id_token_signed_response_alg: alg,
    }],
    cookies: { keys: [crypto.randomUUID()] },
    routes: { token: `${endpoints}/token`, jwks: `${endpoints}/certs` },
    ttl: { ClientCredentials: 300 },
    formats: { customizers: { jwt: asKeycloak } },
    features: {
      clientCredentials: { enabled: true },
      devInteractions: { enabled: false },
      encryption: { enabled: true },
      resourceIndicators: {
        defaultResource: () => "urn:holdfast",
        getResourceServerInfo: () => (
          { scope: "", accessTokenFormat: "jwt", jwt: { sign: { alg, kid } } }),
      },
    },
  };
}

async function main() {
  const say = console.log;
  console.info = console.warn; // Its notices must not pass for answers.
  const { default: Provider } = await import("oidc-provider");
  let handle;
  const server = http.createServer((request, response) => {
    if (!request.url.startsWith(`${realm}/`)) return response.writeHead(404).end();
    request.originalUrl = request.url;
    request.url = request.url.slice(realm.length);
    return handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const issuer = `http://127.0.0.1:${port}${realm}`;

  const encryptionKey = newKey("RSA-OAEP", "enc");
  let keys = [];
  const commands = {
    rotate(algorithm, old) {
      keys = [newKey(algorithm, "sig"), ...(old === "keep" ? keys : [])];
      handle = new Provider(issuer, configuration([...keys, encryptionKey])).callback();
    },
    stop() {
      server.close().closeAllConnections();
      return once(server, "close");
    },
    start: () => once(server.listen(port, "127.0.0.1"), "listening"),
  };
  commands.rotate("RS256");
  say(issuer);
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [name, ...words] = line.split(" ");
    await commands[name](...words);
    say("done");
  }
  process.exit(0);
}

main();
