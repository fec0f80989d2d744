// Ansible's hosts as devices. Its passwords are never taken.
import { dirname, join } from "node:path";
import type { Sources } from "../sources.js";
import { UserError } from "../user-error.js";
import { readAnsibleIni } from "./ansible-ini.js";
import type { Variables } from "./ansible-tree.js";
import { readAnsibleYaml, readVariables } from "./ansible-yaml.js";
import { type Listed, typedSetting } from "./listed.js";

/** Of two names for one setting, the later wins. */
const SETTINGS = Object.entries({
  ansible_host: "host",
  ansible_ssh_host: "host",
  ansible_port: "port",
  ansible_ssh_port: "port",
  ansible_user: "username",
  ansible_ssh_user: "username",
  ansible_private_key_file: "key_file",
  ansible_ssh_private_key_file: "key_file",
});

const OWN_PREFIX = "naim_";
const YAML_NAME = /\.(ya?ml|json)$/i;

/** Looks up variables in group_vars or host_vars, where each name has a file or a folder of files. */
function variablesIn(folder: string, sources: Sources): (name: string) => Variables {
  const present = new Set(sources.names(folder));
  const known = new Map<string, Variables>();
  const read = (path: string): Variables[] =>
    sources
      .names(path)
      ?.filter((name) => /^[^.].*\.(ya?ml|json)$|^[^.~]+$/.test(name))
      .flatMap((name) => read(join(path, name))) ?? [readVariables(sources.text(path), path)];
  return (name) => {
    const entry = ["", ".yml", ".yaml", ".json"].map((ending) => name + ending).find((each) => present.has(each));
    if (entry && !known.has(name)) known.set(name, Object.assign({}, ...read(join(folder, entry))));
    return known.get(name) ?? {};
  };
}

function settingsOf(variables: Variables): Map<string, unknown> {
  // The port of network_cli or httpapi is not the one that NETCONF listens on.
  const { ansible_connection: connection } = variables;
  const hasOurPort = typeof connection !== "string" || connection.endsWith("netconf");
  const theirs = SETTINGS.filter(([, setting]) => setting !== "port" || hasOurPort);
  const ours = Object.keys(variables)
    .filter((name) => name.startsWith(OWN_PREFIX))
    .map((name) => [name, name.slice(OWN_PREFIX.length)] as const);
  return new Map(
    [...theirs, ...ours]
      .filter(([name]) => (variables[name] ?? "") !== "")
      .map(([name, setting]) => [setting, typedSetting(setting, variables[name])]),
  );
}

/** Ansible would pass over it in silence, and the device would get another login or address than was meant. */
function refuseCapitals(variables: Variables, place: string): void {
  const isOurs = (name: string): boolean => name.startsWith(OWN_PREFIX) || SETTINGS.some(([each]) => each === name);
  const name = Object.keys(variables).find((each) => each !== each.toLowerCase() && isOurs(each.toLowerCase()));
  if (name) throw new UserError(`${place}: This host has the variable ${name}. Write that in small letters.`);
}

function refuseTemplates(settings: ReadonlyMap<string, unknown>, name: string, place: string): void {
  for (const [setting, value] of settings) {
    if (typeof value !== "string" || !/\{[{%]/.test(value)) continue;
    throw new UserError(
      `${place}: The ${setting} of ${name} is a template or encrypted, and naim evaluates neither. ` +
        `Give the plain value in the variable ${OWN_PREFIX}${setting}.`,
    );
  }
}

export function readAnsible(file: string, sources: Sources, isWanted: (groups: string[]) => boolean): Listed[] {
  const text = sources.text(file);
  if (text.trim() === "") throw new UserError(`${file} is empty. Write it again, or take it out of "inventory".`);
  if (/^(#!|\$ANSIBLE_VAULT)/.test(text))
    throw new UserError(`${file} is a script or encrypted. Include the output of "ansible-inventory --list --yaml".`);
  const tree = (YAML_NAME.test(file) ? readAnsibleYaml : readAnsibleIni)(text, file);
  const ofGroup = variablesIn(join(dirname(file), "group_vars"), sources);
  const ofHost = variablesIn(join(dirname(file), "host_vars"), sources);
  return [...tree.hosts].flatMap(([name, host]) => {
    const groups = tree.groupsOf(host);
    if (!isWanted(groups)) return [];
    const layers = [...groups.map((group) => tree.group(group).variables), ...groups.map(ofGroup), host.variables];
    const variables: Variables = Object.assign({}, ...layers, ofHost(name));
    const settings = settingsOf(variables);
    refuseCapitals(variables, host.place);
    refuseTemplates(settings, name, host.place);
    return [{ name, place: host.place, settings: { ...Object.fromEntries(settings), groups } }];
  });
}
