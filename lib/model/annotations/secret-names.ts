// Tells secrets by their names, so that a vendor's model with no marks or annotations leaks none.

const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(" "));

/** These say how a value is written and not what it is: `password-hashed`, `key-string/hexadecimal-string`. */
const FORMS = wordSet(
  "value val string str text data word hash hashed clear cleartext plain plaintext encrypted unencrypted cipher " +
    "ciphertext hex hexadecimal ascii base64 binary pem md5 sha simple config state type",
);
const SECRET_ENDING = /(password|passwd|pwd|passphrase|secret|psk|credential|keystring)s?$|token$|^(cak|pin|phrase)$/;
const JOINED_KEY = /^(auth|priv|private|secret|shared|preshared|api|master|encryption|md5)key$/;
/** Keys that are public, or are identifiers and not credentials. */
const OPEN_KEYS = wordSet("public pub authorized name list sort lookup flow gre oper partner actor lacp");
const ABOUT_A_COMMUNITY = wordSet("index id ref tag acl view context");

function wordsOf(name: string): string[] {
  return name
    .slice(name.indexOf(":") + 1)
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .toLowerCase()
    .split(/[-_.]/)
    .map((word) => (FORMS.has(word) ? word : word.replace(/(?<!\d)\d+$/, "")))
    .filter((word) => word !== "");
}

/** The words of the nearest name that says what the value is, less the trailing words on its form. */
function subjectOf(names: readonly string[]): { words: string[]; hadForm: boolean } {
  for (let index = names.length - 1; index >= 0; index--) {
    const words = wordsOf(names[index]!);
    const end = words.findLastIndex((word) => !FORMS.has(word)) + 1;
    if (end > 0) return { words: words.slice(0, end), hadForm: end < words.length || index < names.length - 1 };
  }
  return { words: [], hadForm: false };
}

/** An SNMP community is a password, though models call it a name. A BGP community is not. */
function isSnmpCommunity(names: readonly string[]): boolean {
  const own = wordsOf(names.at(-1) ?? "");
  if (!names.some((name) => /snmp/i.test(name))) return own.join("-").endsWith("community-string");
  if (own.includes("community")) return !ABOUT_A_COMMUNITY.has(own.at(-1)!);
  return /^((text|binary)-)?name$/.test(own.join("-")) && subjectOf(names.slice(0, -1)).words.includes("community");
}

/** Whether the last of these names, which run from the root down, is that of a secret. */
export function namesSecret(names: readonly string[]): boolean {
  // `password-type` and `authentication/type` pick a method.
  if (wordsOf(names.at(-1) ?? "").at(-1) === "type") return false;
  const { words, hadForm } = subjectOf(names);
  const last = words.at(-1) ?? "";
  if (SECRET_ENDING.test(last) || JOINED_KEY.test(last)) return true;
  if (last === "key") {
    const inPublicKey = words.length === 1 && /(public|authorized)-keys?$/.test(names.at(-2) ?? "");
    return !inPublicKey && !words.some((word) => OPEN_KEYS.has(word));
  }
  if (last === "auth" || last === "authentication") return hadForm;
  return isSnmpCommunity(names);
}

/** Whether a typedef or an extension, given as `module:name`, is one for secrets. */
export function marksSecret(name: string): boolean {
  const local = name.slice(name.indexOf(":") + 1);
  if (/crypt-hash|hashed-value|unreadable|encrypted-string|encrypted-leaf|digest-string/.test(local)) return true;
  const { words } = subjectOf([local]);
  return (
    SECRET_ENDING.test(words.at(-1) ?? "") || /(private|secret|shared|symmetric|auth\w*)-key$/.test(words.join("-"))
  );
}
