// Devices from NetBox's REST API, as the text of a CSV inventory.
import { name as nameSchema } from "../../lib/config/schema-parts.js";
import { MAX_DEVICES } from "../../lib/config/included/listed.js";
import { UserError } from "../../lib/config/user-error.js";

/** The first line of the file, which also marks it as ours to replace. */
export const NETBOX_MARK = "# From NetBox by naim device import, format 1. The next import replaces this file.";

const PAGE_SIZE = 1000;
const PAGE_TIMEOUT_MS = 60_000;
const NAME = new RegExp(nameSchema.pattern);

type Slugged = { readonly slug?: string } | null | undefined;

interface NetboxDevice {
  readonly id: number;
  readonly name: string | null;
  readonly primary_ip?: { readonly address?: string } | null;
  readonly site?: Slugged;
  readonly role?: Slugged;
  /** Before NetBox 3.6. */
  readonly device_role?: Slugged;
  readonly platform?: Slugged;
  readonly tags?: readonly Slugged[];
}

interface Page {
  readonly count: number;
  readonly next: string | null;
  readonly results: readonly NetboxDevice[];
}

const CAUSES: Record<number, string> = {
  3: "Redirects are not followed, since the token would go along. Give NetBox's final address.",
  400: "Check the filters.",
  401: "Check the token.",
  403: "Check the token, and that it may view devices.",
  404: "Check the address.",
};

async function fetchPage(url: URL, token: string): Promise<Page> {
  const headers = {
    accept: "application/json",
    authorization: `${token.startsWith("nbt_") ? "Bearer" : "Token"} ${token}`,
  };
  const response = await fetch(url, {
    headers,
    redirect: "manual",
    signal: AbortSignal.timeout(PAGE_TIMEOUT_MS),
  }).catch((error: Error) => {
    const cause = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? error.name;
    throw new UserError(
      `Cannot reach ${url.origin} (${cause}). Check the address; for a private CA, set NODE_EXTRA_CA_CERTS.`,
    );
  });
  const { ok, status } = response;
  if (!ok)
    throw new UserError(
      `NetBox answered ${status}. ${CAUSES[status] ?? CAUSES[Math.floor(status / 100)] ?? "Try again."}`,
    );
  const page = (await response.json().catch(() => undefined)) as Page | undefined;
  if (Array.isArray(page?.results) && page.results.every((device) => device?.id)) return page;
  throw new UserError(`${url.origin} did not answer with a list of devices. Check the address.`);
}

/** Each page's address is made here. NetBox's own `next` may name another origin, which must not get the token. */
export async function fetchDevices(
  base: URL,
  token: string,
  filters: readonly string[],
  onProgress: (text: string) => void,
): Promise<NetboxDevice[]> {
  const url = new URL(base.origin);
  url.pathname = `${base.pathname.replace(/(\/api(\/dcim\/devices)?)?\/*$/, "")}/api/dcim/devices/`;
  for (const filter of filters) url.searchParams.append(filter.replace(/=.*/s, ""), filter.replace(/^[^=]*=?/, ""));
  if (!url.searchParams.has("status")) url.searchParams.set("status", "active");
  const devices = new Map<number, NetboxDevice>();
  for (let offset = 0, total: number | undefined; ;) {
    const paging = { exclude: "config_context", ordering: "id", limit: PAGE_SIZE, offset };
    for (const [name, value] of Object.entries(paging)) url.searchParams.set(name, String(value));
    const { count, next, results } = await fetchPage(url, token);
    if (count > MAX_DEVICES) throw new UserError(`NetBox has more than ${MAX_DEVICES} such devices. Add a --filter.`);
    for (const device of results) devices.set(device.id, device);
    offset += results.length;
    total ??= count;
    if (
      count !== total ||
      devices.size !== offset ||
      (next ? results.length === 0 || offset >= total : offset !== total)
    )
      throw new UserError("NetBox's devices changed while they were read. Try again.");
    onProgress(`Reading NetBox: ${offset} of ${total} devices`);
    if (!next) return [...devices.values()];
  }
}

function groupsOf({ site, role, device_role, platform, tags = [] }: NetboxDevice): string[] {
  const slugs = [
    ["site", site],
    ["role", role ?? device_role],
    ["platform", platform],
    ...tags.map((tag) => ["tag", tag]),
  ];
  return (slugs as [string, Slugged][])
    .flatMap(([kind, object]) => (object?.slug ? [`${kind}-${object.slug}`.toLowerCase()] : []))
    .filter((group) => NAME.test(group));
}

/** `skipped` says why each of the others cannot be a device. Every cell is checked, so none needs quotes. */
export function inventoryOf(devices: readonly NetboxDevice[]): { text: string; count: number; skipped: string[] } {
  const uses = new Map<string | undefined, number>();
  for (const { name } of devices) uses.set(name?.toLowerCase(), (uses.get(name?.toLowerCase()) ?? 0) + 1);
  const [rows, skipped]: [string[], string[]] = [[], []];
  for (const device of devices) {
    const name = device.name ?? "";
    const host = /^([\da-f.:]+)(\/\d+)?$/i.exec(device.primary_ip?.address ?? "")?.[1];
    const fault =
      ((!NAME.test(name) || /^(schema|devices)$/i.test(name)) && `its name must be ${nameSchema.description}`) ||
      (uses.get(name.toLowerCase()) !== 1 && "another device has the same name") ||
      (!host && "it has no primary IP address");
    if (fault) skipped.push(`${JSON.stringify(name)} (id ${device.id}): ${fault}`);
    else rows.push(`${name},${host},${groupsOf(device).join("|")}`);
  }
  return { text: [NETBOX_MARK, "name,host,groups", ...rows, ""].join("\n"), count: rows.length, skipped };
}
