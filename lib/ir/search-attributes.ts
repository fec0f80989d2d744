// What Temporal's UI can filter transactions by.

export const SEARCH_ATTRIBUTES = {
  device: { name: "NaimDevice", type: "KEYWORD_LIST" },
  principal: { name: "NaimPrincipal", type: "KEYWORD" },
  outcome: { name: "NaimOutcome", type: "KEYWORD" },
} as const;

/** Temporal refuses a value above 2 KiB, and on PostgreSQL a keyword above 255 characters. */
const MOST = { listBytes: 1900, keyword: 200 };

export interface Searchable {
  readonly principal: string;
  readonly devices: readonly string[];
}

/** Keeps the first devices, as many as fit. Their names are ASCII. */
export function searchable(principal: string, devices: readonly string[]): Searchable {
  let bytes = 0;
  return {
    principal: principal.slice(0, MOST.keyword).replace(/\p{C}/gu, " "),
    devices: devices.filter((name) => (bytes += name.length + '"",'.length) <= MOST.listBytes),
  };
}
