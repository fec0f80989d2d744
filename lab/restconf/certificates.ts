// A private CA and its certificates (RFC 5280). Node can make keys and signatures, but not certificates.
import { generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from "node:crypto";
import { isIPv4 } from "node:net";

const DAY_MS = 86_400_000;
const OID = {
  commonName: "550403",
  subjectAltName: "551d11",
  basicConstraints: "551d13",
  ecdsaWithSha256: "2a8648ce3d040302",
};

/** As PEM. */
export interface Identity {
  readonly cert: string;
  readonly key: string;
}

export interface Certificates {
  readonly ca: string;
  readonly server: Identity;
  readonly client: Identity;
}

/** One DER value of under 64 KiB (X.690 section 8.1). */
function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);
const oid = (name: keyof typeof OID): Buffer => der(0x06, Buffer.from(OID[name], "hex"));
const nameOf = (name: string): Buffer => sequence(der(0x31, sequence(oid("commonName"), der(0x0c, Buffer.from(name)))));
const extension = (name: keyof typeof OID, value: Buffer): Buffer => sequence(oid(name), der(0x04, value));
const TRUE = der(0x01, Buffer.from([0xff]));

function daysFromNow(days: number): Buffer {
  const digits = new Date(Date.now() + days * DAY_MS).toISOString().replace(/\D/g, "");
  return der(0x17, Buffer.from(`${digits.slice(2, 14)}Z`));
}

interface Party {
  readonly name: string;
  readonly publicKey: KeyObject;
  readonly privateKey: KeyObject;
}

const party = (name: string): Party => ({ name, ...generateKeyPairSync("ec", { namedCurve: "P-256" }) });

function issue(issuer: Party, subject: Party, only: Buffer): Identity {
  const algorithm = sequence(oid("ecdsaWithSha256"));
  const signed = sequence(
    der(0xa0, der(0x02, Buffer.from([2]))),
    der(0x02, Buffer.from([1]), randomBytes(8)),
    algorithm,
    nameOf(issuer.name),
    sequence(daysFromNow(-1), daysFromNow(365)),
    nameOf(subject.name),
    subject.publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(only)),
  );
  const signature = der(0x03, Buffer.from([0]), sign("sha256", signed, issuer.privateKey));
  return {
    cert: new X509Certificate(sequence(signed, algorithm, signature)).toString(),
    key: subject.privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
  };
}

/** `host` is a name or an IPv4 address. */
export function makeCertificates(host: string, username: string): Certificates {
  const ca = party("naim lab CA");
  const address = isIPv4(host) ? der(0x87, Buffer.from(host.split(".").map(Number))) : der(0x82, Buffer.from(host));
  return {
    ca: issue(ca, ca, extension("basicConstraints", sequence(TRUE))).cert,
    server: issue(ca, party("naim lab"), extension("subjectAltName", sequence(address))),
    client: issue(ca, party(username), extension("basicConstraints", sequence())),
  };
}
