import { isMapping } from "../check.js";
import { parseData } from "../parse-data.js";
import { UserError } from "../user-error.js";
import { AnsibleTree, type Variables } from "./ansible-tree.js";

/** An encrypted value stands for a template, which is refused only where naim would need it. */
const TAGS = [
  { tag: "!vault", resolve: (): string => "{{ vault }}" },
  { tag: "!unsafe", resolve: (text: string): string => text },
];

function mapping(value: unknown, file: string, what: string): Variables {
  if (value === null || value === undefined) return {};
  if (isMapping(value)) return value;
  throw new UserError(`${file}: ${what} must be a mapping of key: value.`);
}

export function readVariables(text: string, file: string): Variables {
  return text.startsWith("$ANSIBLE_VAULT") ? {} : mapping(parseData(text, file, TAGS), file, "The file");
}

export function readAnsibleYaml(text: string, file: string): AnsibleTree {
  const tree = new AnsibleTree(file);
  const addGroup = (name: string, content: unknown): void => {
    const { hosts, vars, children, ...others } = mapping(content, file, `The group ${name}`);
    const [stray] = Object.keys(others);
    if (stray !== undefined)
      throw new UserError(`${file}: ${name} has "${stray}", and an Ansible group has only hosts, vars and children.`);
    tree.group(name).variables = { ...tree.group(name).variables, ...mapping(vars, file, `${name}.vars`) };
    for (const [pattern, own] of Object.entries(mapping(hosts, file, `${name}.hosts`)))
      tree.addHosts(pattern, name === "all" ? "ungrouped" : name, mapping(own, file, `The host ${pattern}`), file);
    for (const [child, below] of Object.entries(mapping(children, file, `${name}.children`))) {
      tree.group(child).parents.add(name);
      addGroup(child, below);
    }
  };
  const groups = readVariables(text, file);
  if (typeof groups.plugin === "string")
    throw new UserError(`${file} needs an Ansible plugin. Include the output of "ansible-inventory --list --yaml".`);
  for (const [name, content] of Object.entries(groups)) addGroup(name, content);
  return tree;
}
