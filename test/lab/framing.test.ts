import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Framing } from "../../lab/netconf/framing.js";

function read(chunked: boolean, pieces: Buffer[]) {
  const framing = Object.assign(new Framing(), { chunked });
  const messages = [];
  for (const piece of pieces) {
    framing.push(piece);
    for (let message = framing.next(); message !== undefined; message = framing.next()) messages.push(message);
  }
  return messages;
}

const message = fc
  .array(fc.constantFrom("a", "é", "😀", "\n##\n", "\n#3\n", "]]>", "]"), { minLength: 1 })
  .map((parts) => `<${parts.join("").replaceAll("]]>]]>", "")}/>`);

test("messages survive reads of any size", async () => {
  const property = fc.property(
    fc.array(message),
    fc.boolean(),
    fc.integer({ min: 1, max: 9 }),
    (sent, chunked, size) => {
      const framing = Object.assign(new Framing(), { chunked });
      const bytes = Buffer.from(sent.map((each) => framing.frame(each)).join(""));
      const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect(read(chunked, pieces)).toEqual(sent);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test("a chunk may end inside a character", () => {
  expect(read(true, [Buffer.from("\n#1\n\xC3\n#1\n\xA9\n##\n", "latin1")])).toEqual(["é"]);
});

test.each(["#1\na\n##\n", "\n\n#1\na\n##\n", "\n#0\n", "\n#01\na", "\n##\n", "\n#1\nab\n##\n", "\n#12345678901\n"])(
  "refuses %j",
  (text) => expect(() => read(true, [Buffer.from(text)])).toThrow(/chunk/),
);
