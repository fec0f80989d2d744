// Statements as YANG text (RFC 7950 section 6.1.3).

export interface Written {
  readonly keyword: string;
  readonly argument?: string;
  readonly children: readonly Written[];
}

type Maybe = Written | readonly Written[] | undefined;

export function statement(keyword: string, argument: string | undefined, ...children: Maybe[]): Written {
  return { keyword, argument, children: children.flatMap((child) => child ?? []) };
}

/** Nothing if there is no value. */
export function optional(keyword: string, value: string | number | boolean | undefined): Written | undefined {
  return value === undefined ? undefined : statement(keyword, String(value));
}

export function each(keyword: string, values: readonly string[] = []): Written[] {
  return values.map((value) => statement(keyword, value));
}

export function formatYang(root: Written): string {
  const lines: string[] = [];
  const write = ({ keyword, argument, children }: Written, indent: string): void => {
    const head = `${indent}${keyword}${argument === undefined ? "" : quoted(argument, `${indent}  `)}`;
    if (children.length === 0) return void lines.push(`${head};`);
    lines.push(`${head} {`);
    children.forEach((child, index) => {
      if (indent === "" && index > 0 && child.children.length > 0) lines.push("");
      write(child, `${indent}  `);
    });
    lines.push(`${indent}}`);
  };
  write(root, "");
  return `${lines.join("\n")}\n`;
}

function quoted(text: string, indent: string): string {
  if (/^[\w.:-]+$/.test(text)) return ` ${text}`;
  if (/["\\]/.test(text) && !/['\n]/.test(text)) return ` '${text}'`;
  const escaped = text.replaceAll(/["\\]/g, "\\$&").replaceAll("\t", "\\t");
  // A reader drops white space before a real line break.
  if (!text.includes("\n") || /[ \t]\n/.test(text)) return ` "${escaped.replaceAll("\n", "\\n")}"`;
  return `\n${indent}"${escaped.replaceAll(/\n(?!\n)/g, `\n${indent} `)}"`;
}
