// What one vendor needs beyond the RFCs. Only netconfd's was tried on the real thing; the others come from reports.
import type { Device } from "../../config/device-settings.js";

export type Profile = NonNullable<Device["overrides"]> & {
  /** Part of a capability that only this vendor announces. */
  readonly sign?: string;
  /** Saves running where there is no startup datastore, if the hello announces its namespace. */
  readonly save_rpc?: { readonly namespace: string; readonly name: string };
  /** Whether equal hellos prove equal modules. By default they do unless the device has a yang-library. */
  readonly complete_hello?: boolean;
  /** An rpc that it reads together with our hello lies unanswered until more arrives. */
  readonly sleeps_on_first_rpc?: boolean;
  /** It ignores a merge that sets an unset leaf to its default. */
  readonly merge_skips_defaults?: boolean;
  /** It writes a value's carriage returns bare, which XML would read as line feeds. */
  readonly bare_carriage_returns?: boolean;
  /** It scans a list once for each entry in a filter, so past this many it is faster to read them all. */
  readonly max_filter_entries?: number;
  /** Modules that it announces, but whose nodes are only templates and hold no data. */
  readonly import_only?: readonly string[];
  /** Modules whose text must be asked for under another name. They are used only as imports. */
  readonly schema_aliases?: ReadonlyMap<string, string>;
};

export type ChosenProfile = Profile & { readonly name: string };

const PROFILES: Record<NonNullable<Device["profile"]>, Profile> = {
  standard: {},
  netconfd: {
    sign: "yuma123.org/ns/",
    // Its get-data ignores datastore and filter.
    get_data: false,
    actions: false,
    // Each of these three can crash it.
    insert: false,
    anydata: false,
    apostrophe_in_key: false,
    merge_skips_defaults: true,
    bare_carriage_returns: true,
    max_filter_entries: 50,
    complete_hello: true,
    import_only: ["yuma-ncx"],
    sleeps_on_first_rpc: true,
    // It gives ietf-netconf once after each start, and crashes when asked again.
    schema_aliases: new Map([["ietf-netconf", "yuma123-netconf"]]),
  },
  junos: { sign: "xml.juniper.net/netconf/junos/", confirm_in_minutes: true, complete_hello: false },
  iosxe: {
    sign: "cisco.com/ns/yang/Cisco-IOS-XE-",
    save_rpc: { namespace: "http://cisco.com/yang/cisco-ia", name: "save-config" },
  },
  iosxr: { sign: "cisco.com/ns/yang/Cisco-IOS-XR-" },
  nxos: { sign: "cisco.com/ns/yang/cisco-nx-os-device" },
  sros: { sign: "urn:nokia.com:sros:" },
  eos: { sign: "arista.com/yang/" },
  // These two drop or delay an rpc that arrives while they still work on our hello.
  huawei: { sign: "huawei.com/netconf/", hello_pause: 0.2 },
  h3c: { sign: "h3c.com/netconf/", hello_pause: 0.2 },
};

export function chooseProfile(device: Device, capabilities: readonly string[]): ChosenProfile {
  const names = Object.keys(PROFILES) as (keyof typeof PROFILES)[];
  const isAnnounced = ({ sign }: Profile): boolean =>
    sign !== undefined && capabilities.some((uri) => uri.includes(sign));
  const name = device.profile ?? names.find((each) => isAnnounced(PROFILES[each])) ?? "standard";
  return { ...PROFILES[name], ...device.overrides, name };
}
