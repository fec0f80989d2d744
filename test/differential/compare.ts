import { modelOf } from "../../lib/model/open-model.js";
import { validateConfig } from "../../lib/model/validate/whole.js";
import { compileYang } from "../../lib/yang/compile.js";
import { parseYang } from "../../lib/yang/parse.js";
import { readYangFolder } from "../../lib/yang/read-folder.js";
import { formatProblem } from "../../lib/yang/report.js";
import { all, type YangSource } from "../../lib/yang/statement.js";
import { type Config, Generator } from "./generate.js";
import { Random } from "./random.js";
import { rulingOn } from "./rulings.js";
import { CRASHED, yanglintVerdicts } from "./yanglint.js";

// yanglint crashes on some data, and gives up on a re-match() whose pattern it cannot compile.
const NO_VERDICT = new RegExp(`^${CRASHED}|Regular expression .* is not valid`);

export interface Disagreement {
  readonly config: Config;
  readonly naim: string | undefined;
  readonly yanglint: string | undefined;
  /** Why naim is right, if an RFC says so. */
  readonly ruling?: string;
}

/** Judges generated configurations with naim and with yanglint. `agreed` counts cases by naim's first error tag. */
export function compareWithYanglint(folder: string, cases: number, seed: number) {
  const sources = readYangFolder(folder);
  const { documents, problems } = compileYang(sources);
  if (problems.length > 0) throw new Error(problems.map(formatProblem).join("\n"));
  const model = modelOf(documents);
  const random = new Random(seed);
  const generator = new Generator(model, random);
  const configs = Array.from({ length: cases }, (): Config => {
    const config = generator.repaired();
    if (random.chance(65)) generator.harm(config);
    return JSON.parse(JSON.stringify(config));
  });
  const verdicts = yanglintVerdicts(folder, importsFirst(sources), configs);

  const agreed: Record<string, number> = {};
  let undecided = 0;
  const disagreements: Disagreement[] = [];
  configs.forEach((config, at) => {
    const { problems, violations } = validateConfig(model, config);
    const [error] = [...problems, ...violations];
    const disagreement = { config, naim: error?.message, yanglint: verdicts[at] };
    const tag = error?.tag ?? "valid";
    if (NO_VERDICT.test(verdicts[at] ?? "")) undecided++;
    else if (!error === !verdicts[at]) agreed[tag] = (agreed[tag] ?? 0) + 1;
    else disagreements.push({ ...disagreement, ruling: rulingOn(model, disagreement) });
  });
  return { agreed, undecided, disagreements };
}

/** The modules' files, each after those that it imports: yanglint undecided on some other orders. */
function importsFirst(sources: readonly YangSource[]): string[] {
  const parsed = sources.map((source) => ({ file: source.file, root: parseYang(source, () => {}) }));
  const byName = new Map(parsed.map((each) => [each.root.argument, each]));
  const files: string[] = [];
  const visit = (name: string): void => {
    const { file, root } = byName.get(name) ?? {};
    if (!file || !root) return;
    byName.delete(name);
    for (const link of [...all(root, "import"), ...all(root, "include")]) visit(link.argument);
    if (root.keyword === "module") files.push(file);
  };
  for (const { root } of parsed) visit(root.argument);
  return files;
}
