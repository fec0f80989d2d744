// The inventory, the schema of Operation IR, and the views.
import type {
  CompleteRequest,
  CompleteResult,
  ListResourcesResult,
  Resource,
  ResourceTemplateType,
  TextResourceContents,
} from "@modelcontextprotocol/server";
import type { Client, DeviceListing } from "../lib/client/client.js";
import { isExposed, UserError } from "../lib/config/user-error.js";
import { operationIrSchema, SCHEMA_URI } from "../lib/ir/schema.js";
import { formatViewUri } from "../lib/model/view/uri.js";
import { completePath, parseViewUri, renderView } from "../lib/model/view/view.js";

export const DEVICES_URI = "naim://devices";

const DEVICES_PER_PAGE = 100;
/** MCP's own limit. */
const MOST_COMPLETIONS = 100;
const [JSON_TYPE, MARKDOWN] = ["application/json", "text/markdown"];

const FIXED: readonly Resource[] = [
  { uri: DEVICES_URI, name: "devices", title: "Devices and their groups", mimeType: JSON_TYPE },
  { uri: SCHEMA_URI, name: "operation-ir", title: "JSON Schema of Operation IR", mimeType: JSON_TYPE },
];

export const TEMPLATES: ResourceTemplateType[] = [
  {
    uriTemplate: "naim://{device}/{+path}",
    name: "view",
    title: "View of a module, subtree or node",
    description: "Fields, types, constraints, operations and an example. The path is such as interfaces/interface.",
    mimeType: MARKDOWN,
  },
];

const viewOf = (device: string): string => formatViewUri({ device, path: "" });

function pageOfDevices(client: Client, page: number): { devices: DeviceListing[]; total: number; isLast: boolean } {
  const all = client.devices();
  const pages = Math.max(1, Math.ceil(all.length / DEVICES_PER_PAGE));
  if (!Number.isInteger(page) || page < 1 || page > pages)
    throw new UserError("The list has no such page. Start again from the first.");
  const devices = all.slice((page - 1) * DEVICES_PER_PAGE, page * DEVICES_PER_PAGE);
  return { devices, total: all.length, isLast: page === pages };
}

export function listResources(client: Client, cursor = "1"): ListResourcesResult {
  const page = Number(cursor);
  const { devices, isLast } = pageOfDevices(client, page);
  const views = devices.map(({ name }) => ({ uri: viewOf(name), name, title: `View of ${name}`, mimeType: MARKDOWN }));
  return { resources: [...(page === 1 ? FIXED : []), ...views], ...(!isLast && { nextCursor: String(page + 1) }) };
}

export function inventory(client: Client, page: number): { devices: object[]; total: number; next?: string } {
  const { devices, total, isLast } = pageOfDevices(client, page);
  return {
    devices: devices.map(({ name, groups }) => ({ name, groups, view: viewOf(name) })),
    total,
    ...(!isLast && { next: `${DEVICES_URI}?page=${page + 1}` }),
  };
}

/** Which page of the inventory `uri` names, if any. The view of a device called "devices" has a slash. */
export function inventoryPage(uri: string): number | undefined {
  const match = /^naim:\/\/devices(?:\?page=(\d+))?$/.exec(uri);
  return match ? Number(match[1] ?? 1) : undefined;
}

export async function readResource(client: Client, uri: string): Promise<TextResourceContents> {
  const page = inventoryPage(uri);
  if (page !== undefined) return { uri, mimeType: JSON_TYPE, text: JSON.stringify(inventory(client, page)) };
  if (uri === SCHEMA_URI) return { uri, mimeType: JSON_TYPE, text: JSON.stringify(operationIrSchema) };
  const view = parseViewUri(uri);
  return { uri, mimeType: MARKDOWN, text: renderView(await client.model(view.device), view) };
}

export function onlyDevice(client: Client): string | undefined {
  const [first, second] = client.devices();
  return second ? undefined : first?.name;
}

async function completions(client: Client, { argument, context }: CompleteRequest["params"]): Promise<string[]> {
  if (argument.name === "device") {
    const start = argument.value.toLowerCase();
    return client.devices().flatMap(({ name }) => (name.toLowerCase().startsWith(start) ? [name] : []));
  }
  const device = context?.arguments?.device || onlyDevice(client);
  if (argument.name !== "path" || device === undefined) return [];
  try {
    return completePath(await client.model(device), argument.value);
  } catch (error) {
    if (isExposed(error)) return [];
    throw error;
  }
}

/** The template and the prompts give `device` and `path` the same meaning. */
export async function complete(client: Client, params: CompleteRequest["params"]): Promise<CompleteResult> {
  const values = await completions(client, params);
  return { completion: { values: values.slice(0, MOST_COMPLETIONS), hasMore: values.length > MOST_COMPLETIONS } };
}
