import { UserError } from "../user-error.js";
import { AnsibleTree, type Variables } from "./ansible-tree.js";

const SECTION = /^\[([^:\]\s]+)(?::(vars|children))?\]\s*(?:[#;].*)?$/;
const WORD = /(?:[^\s"']|"[^"]*"|'[^']*')+/g;

const unquote = (text: string): string => text.replaceAll(/"([^"]*)"|'([^']*)'/g, "$1$2");

function assignment(text: string, place: string): Variables {
  const at = text.indexOf("=");
  if (at < 1) throw new UserError(`${place}: Expected NAME=VALUE. Put a value with spaces in quotes.`);
  return { [text.slice(0, at).trim()]: unquote(text.slice(at + 1).trim()) };
}

function wordsOf(line: string): string[] {
  const words = line.match(WORD) ?? [];
  const comment = words.findIndex((word) => word.startsWith("#"));
  return comment < 0 ? words : words.slice(0, comment);
}

export function readAnsibleIni(text: string, file: string): AnsibleTree {
  const tree = new AnsibleTree(file);
  let [group, kind] = ["ungrouped", "hosts"];
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const [line, place] = [written.trim(), `${file}:${index + 1}`];
    if (line === "" || /^[#;]/.test(line)) continue;
    const section = SECTION.exec(line);
    const [first = "", ...rest] = wordsOf(line);
    if (section) [, group = "", kind = "hosts"] = section;
    else if (/^\[[^\]]*\]?$/.test(line))
      throw new UserError(`${place}: Expected [GROUP], [GROUP:vars] or [GROUP:children].`);
    else if (kind === "vars")
      tree.group(group).variables = { ...tree.group(group).variables, ...assignment(line, place) };
    else if (kind === "children") tree.group(first).parents.add(group);
    else if (first.endsWith(":") || first === "---")
      throw new UserError(`${place}: This looks like YAML. Give the file a name that ends in .yml.`);
    else tree.addHosts(unquote(first), group, Object.assign({}, ...rest.map((word) => assignment(word, place))), place);
  }
  return tree;
}
