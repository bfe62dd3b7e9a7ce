// A real OpenID provider on loopback, at which whoever comes is `provider.visitor`.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { after } from "node:test";

import Provider from "oidc-provider";

export const scope = "skills:read";
const people = { ann: ["deck-hands"], bob: [] };
const kinds = { RS256: ["rsa", { modulusLength: 2048 }], ES256: ["ec", { namedCurve: "P-256" }], EdDSA: ["ed25519"] };

// `desk` is a registered client, with these addresses. `token` holds what the next access token gets.
export async function startProvider(redirects) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  after(() => server.close().closeAllConnections());
  const state = { issuer: `http://127.0.0.1:${server.address().port}`, visitor: "ann", token: {} };
  const keys = Object.values(kinds).map((kind) => generateKeyPairSync(...kind).privateKey.export({ format: "jwk" }));
  const provider = new Provider(state.issuer, {
    jwks: { keys },
    cookies: { keys: [randomUUID()] },
    scopes: ["openid", "offline_access", scope],
    clients: [{ client_id: "desk", token_endpoint_auth_method: "none", redirect_uris: redirects }],
    clientBasedCORS: () => true,
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    extraTokenClaims: (_, { accountId }) => ({ email: `${accountId}@example.com`, groups: people[accountId] }),
    ttl: { AccessToken: () => state.token.seconds ?? 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        useGrantedResource: () => true,
        getResourceServerInfo: (_, resource) => ({
          scope,
          audience: state.token.audience ?? resource,
          accessTokenFormat: "jwt",
          jwt: { sign: state.token.sign ?? { alg: "RS256" } },
        }),
      },
    },
  });
  const serve = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return serve(request, response);
    if (!state.visitor) return provider.interactionFinished(request, response, { error: "access_denied", error_description: "No <b>entry</b>" });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId: state.visitor, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope([params.resource].flat()[0], scope);
    return provider.interactionFinished(request, response, { login: { accountId: state.visitor }, consent: { grantId: await grant.save() } });
  });
  return state;
}

// Does what a browser does at the provider, and returns the address that it is sent back to.
export async function visit(address) {
  const cookies = new Map();
  const { origin } = new URL(address);
  let next = new URL(address);
  while (next.origin === origin) {
    const response = await fetch(next, { redirect: "manual", headers: { cookie: [...cookies.values()].join("; ") } });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split("=")[0], line.split(";")[0]);
    if (!response.headers.has("location")) throw new Error(`${next}: ${await response.text()}`);
    next = new URL(response.headers.get("location"), next);
  }
  return next;
}
