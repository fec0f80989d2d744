// An inventory as a spreadsheet saves it: one device a row, under a row of headings.
import { createRequire } from "node:module";
import type * as Csv from "csv-parse/sync";
import { nearestKey, SECRET_KEY } from "../check.js";
import { UserError } from "../user-error.js";
import { type Listed, SETTING_NAMES, typedSetting } from "./listed.js";

const DELIMITERS = [",", ";", "\t", "|"];
/** Titles and notes may stand above the headings. */
const HEADING_WITHIN = 20;

const SYNONYMS: [RegExp, string][] = [
  [/^device(_name)?$/, "name"],
  [/^((management|mgmt|primary)_)?(ip|ip_address|address)$/, "host"],
  [/^(user|user_name)$/, "username"],
  [/^group$/, "groups"],
];

interface Row {
  readonly cells: readonly string[];
  readonly line: number;
}

function rowsOf(text: string, delimiter: string): Row[] {
  const { parse } = createRequire(import.meta.url)("csv-parse/sync") as typeof Csv;
  const rows: Row[] = [];
  parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    ltrim: delimiter !== "\t",
    on_record: (cells, { lines }) => void rows.push({ cells: cells.map((cell) => cell.trim()), line: lines }),
  });
  return rows.filter(({ cells }) => cells.some(Boolean));
}

function columnsOf(cells: readonly string[]): string[] {
  const columns = cells.map((cell) => {
    const word = cell.toLowerCase().replaceAll(/[\s-]+/g, "_");
    return SYNONYMS.find(([pattern]) => pattern.test(word))?.[1] ?? word;
  });
  const hostname = columns.includes("name") ? "host" : "name";
  return columns.map((column) => (/^host_?name$/.test(column) ? hostname : column));
}

/** The delimiter is the one that gives a line a `name` heading, and the most headings beside it. */
function findHeading(text: string, file: string): { delimiter: string; index: number } {
  const lines = text.split(/\r\n?|\n/, HEADING_WITHIN);
  for (const [index, line] of lines.entries()) {
    const splits = DELIMITERS.map((delimiter) => ({ delimiter, cells: line.replaceAll('"', "").split(delimiter) }));
    const [best] = splits
      .filter(({ cells }) => columnsOf(cells.map((cell) => cell.trim())).includes("name"))
      .sort((a, b) => b.cells.length - a.cells.length);
    if (best) return { delimiter: best.delimiter, index };
  }
  throw new UserError(`${file} has no column called "name". Start it with headings such as: name,host,groups`);
}

/** Other columns are notes. But with no host column, one of them may be meant as that. */
function checkColumns(columns: readonly string[], place: string): void {
  for (const [index, column] of columns.entries()) {
    const refuse = (fault: string): never => {
      throw new UserError(`${place}: The column ${JSON.stringify(column)} ${fault}`);
    };
    if (column === "name" || SETTING_NAMES.includes(column)) {
      if (columns.indexOf(column) < index) refuse("is given twice. Keep one.");
    } else if (column && !column.startsWith("#")) {
      if (SECRET_KEY.test(column)) refuse("holds secrets. Remove it, and use password_env or password_file.");
      const meant = nearestKey(column, SETTING_NAMES, 1) ?? (columns.includes("host") ? undefined : "host");
      if (meant) refuse(`is unknown. Call it "${meant}" if it is that, or put # before it to have it ignored.`);
    }
  }
}

function deviceOf(columns: readonly string[], { cells, line }: Row, file: string): Listed {
  const place = `${file}:${line}`;
  if (cells.some((cell, index) => cell && index >= columns.length))
    throw new UserError(`${place}: This row has more cells than there are headings. Put a list of groups in quotes.`);
  const filled = new Map(columns.flatMap((column, index) => (cells[index] ? [[column, cells[index]] as const] : [])));
  const name = filled.get("name");
  if (!name) throw new UserError(`${place}: This row has no name. Fill it in, or remove the row.`);
  const settings = [...filled]
    .filter(([column]) => SETTING_NAMES.includes(column))
    .map(([column, cell]) => [column, typedSetting(column, column === "host" ? cell.replace(/\/\d+$/, "") : cell)]);
  const groups = (filled.get("groups") ?? "").split(/\s*[,;|\n]\s*/).filter(Boolean);
  return { name, place, settings: { ...Object.fromEntries(settings), groups } };
}

export function readCsv(text: string, file: string): Listed[] {
  const { delimiter, index } = findHeading(text, file);
  // The lines above the headings are emptied, not cut off, so that the line numbers stay right.
  const body = text.replace(new RegExp(`^(?:[^\\r\\n]*(?:\\r\\n|\\r(?!\\n)|\\n)){${index}}`), "\n".repeat(index));
  let all: Row[];
  try {
    all = rowsOf(body, delimiter);
  } catch {
    throw new UserError(`${file}: A quote is not closed. Close it, or remove it.`);
  }
  const [heading, ...rows] = all;
  const columns = columnsOf(heading?.cells ?? []);
  checkColumns(columns, `${file}:${index + 1}`);
  return rows
    .filter(({ cells }) => !cells[0]?.startsWith("#") && String(cells) !== String(heading?.cells))
    .map((row) => deviceOf(columns, row, file));
}
