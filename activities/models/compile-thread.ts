// Compiles in a thread of its own: a large model takes seconds, and heartbeats must go on meanwhile.
import { mkdtempSync, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { workerData } from "node:worker_threads";
import { writeDocuments } from "../../lib/model/document/folder.js";
import { PROBLEMS_FILE, WARNINGS_FILE } from "../../lib/store/models.js";
import { compileYang } from "../../lib/yang/compile.js";
import { formatProblem } from "../../lib/yang/report.js";
import type { CompileJob } from "./sync.js";

const { folder, sources, modules } = workerData as CompileJob;
const { documents, problems, warnings } = compileYang(sources, { modules });
const draft = mkdtempSync(`${folder}.`);
try {
  writeDocuments(draft, documents);
  writeFileSync(
    join(draft, PROBLEMS_FILE),
    JSON.stringify(problems.map(({ file, line, message }) => `${file}:${line}: ${message}`)),
  );
  writeFileSync(join(draft, WARNINGS_FILE), JSON.stringify(warnings.map(formatProblem)));
  renameSync(draft, folder);
} catch (error) {
  rmSync(draft, { recursive: true, force: true });
  // Another worker may have compiled the same sources first.
  if (!existsSync(folder)) throw error;
}
