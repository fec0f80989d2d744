// Where yanglint 2.1 departs from the RFCs. Each test is narrow, so that it cannot hide another disagreement.
import type { Disagreement } from "./compare.js";

const RULINGS: readonly { readonly ruling: string; applies(disagreement: Disagreement): boolean }[] = [
  {
    ruling: "RFC 7950 section 9.10.3: in XPath an identity's text has the import's prefix, also for contains()",
    applies: ({ naim, yanglint = "" }) => !naim && /When condition .*contains\([^,]+, '[\w-]+:[\w-]+'\)/.test(yanglint),
  },
];

export function rulingOn(disagreement: Disagreement): string | undefined {
  return RULINGS.find((each) => each.applies(disagreement))?.ruling;
}
