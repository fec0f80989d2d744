// How naim serve --http is reached, and whose OAuth tokens it takes.
import { closed, text } from "./schema-parts.js";

/** Tokens and keys cross the network only under TLS. */
const url = {
  type: "string",
  pattern:
    "^(https://[A-Za-z0-9._-]+|https://\\[[0-9A-Fa-f:.]+\\]|http://(localhost|127\\.0\\.0\\.1|\\[::1\\]))(:\\d{1,5})?(/[^\\s#]*)?$",
  description: "an https URL, or an http URL on loopback",
} as const;

export const httpSchema = {
  ...closed,
  properties: {
    url,
    tls: { ...closed, required: ["cert_file", "key_file"], properties: { cert_file: text, key_file: text } },
    tls_proxy: { type: "boolean", description: "A proxy in front ends TLS." },
    oauth: {
      ...closed,
      required: ["issuer", "jwks_url"],
      properties: {
        issuer: url,
        jwks_url: url,
        audience: { ...text, description: "Default: the server's URL." },
        roles_claim: { ...text, description: 'Default: "roles".' },
      },
    },
  },
} as const;
