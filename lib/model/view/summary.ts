// A description cut down to what the node's name and place do not already say.
import type { SchemaNode } from "../schema.js";
import { firstSentence, prose } from "./text.js";
import { wordsOf } from "./words.js";

const LONGEST = { setting: 110, state: 70, annotation: 600 };

const LEAD_IN =
  /^(?:(?:this|the) (?:leaf|leaf-list|container|list|node|object|field|value|parameter|attribute) (?!of )(?:is used to )?)?(?:(?:specif(?:y|ies)|indicates?|contains?|represents?|defines?|describes?|configures?|reports?|provides?|holds?|displays?|shows?) (?:that )?)?(?:(?:the|an?) )?/i;

/** Words that models use about their own structure. */
const FILLER = new Set(
  wordsOf(
    `a an the of for to in on at by is are be and or with from this that it its each which as
     container enclosing surrounding top level list leaf entry entries data parameter information attribute option
     setting configuration configure configured config operational state relating related relate associated
     corresponding pertaining specific specify specifies used provide contain containing define defined reference
     references key value number total count counter current enter context`,
  ),
);

export function summaryOf(node: SchemaNode): string {
  const written = node.annotation?.description;
  if (written !== undefined) return prose(written, LONGEST.annotation).replace(/\.$/, "");
  const sentence = firstSentence(node.description ?? "").replace(LEAD_IN, "");
  if (isScaffolding(node) || !addsTo(node, sentence)) return "";
  return prose(sentence, node.config ? LONGEST.setting : LONGEST.state);
}

/** OpenConfig's `config` and `state` containers, and its keys, which only point into them. */
function isScaffolding({ kind, name, type, member, dataParent }: SchemaNode): boolean {
  if (kind === "container") return name === "config" || name === "state";
  return type?.base === "leafref" && dataParent!.keys.includes(member) && /^\.\.\/[^./]/.test(type.path);
}

function addsTo(node: SchemaNode, sentence: string): boolean {
  const known = new Set(wordsOf(node.path));
  return wordsOf(sentence).some((word) => !known.has(word) && !FILLER.has(word));
}
