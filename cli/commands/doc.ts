import type { Command } from "commander";
import { globalOptions } from "../output.js";

export function register(program: Command): void {
  const doc = program.command("doc").description("NAIM Documents: import, check, view and convert them");
  doc
    .command("import <yang-dir>")
    .description("compile a folder of YANG to NAIM Documents")
    .requiredOption("--out <doc-dir>", "the folder for the Documents; its other files are left alone")
    .option("--features <module:a,b...>", "turn on only these features of a module (default: all)")
    .action(async (yangDir: string, options: { out: string; features?: string[] }, command: Command) => {
      const { importYang } = await import("../doc/import.js");
      importYang(yangDir, { ...options, ...globalOptions(command) });
    });
  doc
    .command("check <path>")
    .description("check a Document, its Markdown View, an annotation file, or a folder of Documents or annotations")
    .action(async (path: string, _: unknown, command: Command) => {
      const { check } = await import("../doc/check.js");
      check(path, globalOptions(command).json);
    });
  doc
    .command("check-data <doc-dir> <file>")
    .description("validate a configuration in RFC 7951 JSON")
    .action(async (docDir: string, file: string, _: unknown, command: Command) => {
      const { checkData } = await import("../doc/check-data.js");
      checkData(docDir, file, globalOptions(command).json);
    });
  doc
    .command("view <doc-dir> [path]")
    .description("show the view that an agent gets of a node, or search for one")
    .option("--search <query>", "list the nodes that best match these words")
    .action(async (docDir: string, path: string | undefined, options: { search?: string }, command: Command) => {
      const { showView } = await import("../doc/view.js");
      showView(docDir, path, { ...options, ...globalOptions(command) });
    });
  registerConversion(doc, "markdown", "write a Document, or a folder of them, as Markdown", "writeMarkdown");
  registerConversion(
    doc,
    "from-markdown",
    "turn a Markdown View, or a folder of them, back into Documents",
    "readMarkdown",
  );
  registerConversion(doc, "yang", "write a Document, or a folder of them, as YANG", "writeYang");
}

function registerConversion(
  doc: Command,
  name: string,
  description: string,
  conversion: keyof typeof import("../doc/convert.js"),
): void {
  doc
    .command(`${name} <path>`)
    .description(description)
    .option("--out <dir>", "write files into this folder; without it, a single result is printed")
    .option("--force", "replace files in that folder that have other content")
    .action(async (path: string, options: { out?: string; force?: boolean }, command: Command) => {
      (await import("../doc/convert.js"))[conversion](path, { ...options, ...globalOptions(command) });
    });
}
