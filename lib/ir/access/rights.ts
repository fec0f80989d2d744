// What a caller's roles add up to.
import type { Model } from "../../model/schema.js";
import type { Inventory } from "../request/devices.js";
import type { Caller } from "./caller.js";
import { isAstray, parseRulePath, type RulePath } from "./rule-path.js";
import type { Territory } from "./territory.js";

export type Permission = "read" | "create" | "update" | "replace" | "delete" | "rpc" | "action";

interface Rule {
  readonly operations?: readonly (Permission | "write")[];
  readonly devices?: readonly string[];
  readonly paths?: readonly string[];
}

interface Role {
  readonly allow: readonly Rule[];
  readonly deny: readonly Rule[];
  readonly all_transactions?: boolean;
  readonly wire?: boolean;
  readonly secrets?: readonly string[];
}

export interface AccessSettings extends Inventory {
  readonly access: {
    readonly read_only: boolean;
    readonly principals: Readonly<Record<string, { readonly roles: readonly string[] }>>;
    readonly roles: Readonly<Record<string, Role>>;
  };
}

const WRITER: Role = { allow: [{}], deny: [], secrets: ["*"] };
const OPERATOR: Role = { ...WRITER, all_transactions: true, wire: true };
const BUILT_IN = new Map<string, Role>([
  ["reader", { allow: [{ operations: ["read"] }], deny: [] }],
  ["writer", WRITER],
  ["admin", { ...WRITER, all_transactions: true }],
]);
const DEFAULT_PRINCIPAL = "agent";
const WRITES: readonly Permission[] = ["create", "update", "replace", "delete"];

/** The roles cannot be applied as written. Guessing could drop a deny, so nothing is allowed. */
export class AccessError extends Error {
  override readonly name = "AccessError";
  readonly expose = true;
}

function rolesOf({ access }: AccessSettings, caller: Caller): Role[] {
  const find = (name: string): Role | undefined =>
    Object.hasOwn(access.roles, name) ? access.roles[name] : BUILT_IN.get(name);
  if (caller.kind === "operator") return [OPERATOR];
  // A token's other roles are for other services, and so is one that only happens to be called admin.
  if (caller.kind === "oauth")
    return caller.roles.flatMap((name) => (Object.hasOwn(access.roles, name) ? (find(name) ?? []) : []));
  if (!Object.hasOwn(access.principals, caller.name)) {
    if (caller.name === DEFAULT_PRINCIPAL) return [WRITER];
    throw new AccessError(`There is no principal "${caller.name}". The operator must add it to access.principals.`);
  }
  return (access.principals[caller.name]?.roles ?? []).map((name) => {
    const role = find(name);
    if (role) return role;
    throw new AccessError(
      `The principal "${caller.name}" has the role "${name}", which is not defined. The operator must add it to access.roles.`,
    );
  });
}

function pathsOf({ paths = ["/"] }: Rule): RulePath[] {
  return paths.map((text) => {
    const path = parseRulePath(text);
    if (path) return path;
    throw new AccessError(
      `A role has the path ${JSON.stringify(text)}, which cannot be read. The operator must correct it in access.roles.`,
    );
  });
}

const lists = ({ operations }: Rule, permission: Permission): boolean =>
  !operations || operations.includes(permission) || (operations.includes("write") && WRITES.includes(permission));

export class Rights {
  /** Who owns the caller's transactions. */
  readonly owner: string;
  /** No rule limits it, so nothing needs checking. */
  readonly unlimited: boolean;
  private readonly roles: readonly Role[];
  private readonly territories = new Map<string, Territory>();

  constructor(
    private readonly settings: AccessSettings,
    caller: Caller,
  ) {
    this.owner = ownerOf(caller);
    this.roles = rolesOf(settings, caller);
    const allowsAll = ({ operations, devices, paths }: Rule): boolean => !operations && !devices && !paths;
    this.unlimited =
      this.roles.some(({ allow }) => allow.some(allowsAll)) && this.roles.every(({ deny }) => deny.length === 0);
  }

  has(grant: "all_transactions" | "wire"): boolean {
    return this.roles.some((role) => role[grant]);
  }

  maySee(owner: string): boolean {
    return owner === this.owner || this.has("all_transactions");
  }

  mayUseSecret(name: string): boolean {
    return this.roles.some(({ secrets = [] }) => secrets.includes(name) || secrets.includes("*"));
  }

  private covers({ devices }: Rule, device: string, isDeny: boolean): boolean {
    return (devices ?? [device]).some((term) => {
      const members = term.startsWith("group:")
        ? this.settings.groups.get(term.slice("group:".length))
        : this.settings.devices.has(term)
          ? [term]
          : undefined;
      if (!members && isDeny)
        throw new AccessError(
          `A role denies "${term}", which is not in the inventory. The operator must correct it in access.roles.`,
        );
      return members?.includes(device) ?? false;
    });
  }

  /** A write shows its delta, so being allowed to write data includes reading it, and being denied the read excludes the write. */
  territory(permission: Permission, device: string): Territory {
    const known = this.territories.get(`${permission} ${device}`);
    if (known) return known;
    const select = (side: "allow" | "deny", permissions: readonly Permission[]): RulePath[] =>
      this.roles
        .flatMap((role) => role[side])
        .filter((rule) => permissions.some((each) => lists(rule, each)) && this.covers(rule, device, side === "deny"))
        .flatMap(pathsOf);
    const territory = {
      allow: select("allow", permission === "read" ? ["read", ...WRITES] : [permission]),
      deny: select("deny", WRITES.includes(permission) ? [permission, "read"] : [permission]),
    };
    this.territories.set(`${permission} ${device}`, territory);
    return territory;
  }

  /** What the caller may read, if not all. */
  readable(device: string): Territory | undefined {
    return this.unlimited ? undefined : this.territory("read", device);
  }

  /** Whether there is anything on the device that the permission reaches. */
  reaches(permission: Permission, device: string): boolean {
    if (this.unlimited) return true;
    const { allow, deny } = this.territory(permission, device);
    return allow.length > 0 && !deny.some((path) => path.length === 0);
  }

  knows(device: string): boolean {
    return (["read", "rpc", "action"] as const).some((permission) => this.reaches(permission, device));
  }

  /** The inventory without the devices that the caller may not know of. A group that has one is refused, not narrowed. */
  inventory(): Inventory {
    const { devices, groups } = this.settings;
    if (this.unlimited) return { devices, groups };
    const known = new Map([...devices].filter(([name]) => this.knows(name)));
    return {
      devices: known,
      groups: new Map([...groups].filter(([, members]) => members.some((name) => known.has(name)))),
    };
  }
}

export const ownerOf = ({ kind, name }: Caller): string => `${kind}:${name}`;

/** The roles' paths that look misspelt for this model. A deny with such a path would deny nothing. */
export function strayRules({ access }: AccessSettings, model: Model): string[] {
  return Object.entries(access.roles).flatMap(([name, { allow, deny }]) => {
    const stray = [...allow, ...deny]
      .flatMap(({ paths = [] }) => paths)
      .filter((text) => isAstray(model, parseRulePath(text) ?? []));
    return stray.map((text) => `role ${name}: ${text} matches no node`);
  });
}
