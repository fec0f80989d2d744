import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ChunkedFraming, EndOfMessageFraming, type Framing } from "../../lib/devices/netconf/framing.js";
import { at, chunk, data, scripted, SHAPES, USUAL } from "./peer.js";

const text = fc
  .array(fc.constantFrom("é", "€", "😀", "\n", "\r", "#", "\n##\n", "\n#4\n", "]", "]]>", "a"), { minLength: 1 })
  .map((parts) => parts.join(""));

function expectAtEverySplit(make: () => Framing, stream: Buffer, messages: string[]) {
  const cuts = Array.from({ length: stream.length + 1 }, (_, cut) => [stream.subarray(0, cut), stream.subarray(cut)]);
  const results = [...cuts, [...stream].map((byte) => Buffer.of(byte))].map((pieces) => {
    const framing = make();
    return JSON.stringify(pieces.flatMap((piece) => framing.deframe(piece)).map(String));
  });
  expect([...new Set(results)]).toEqual([JSON.stringify(messages)]);
}

describe("chunked framing", () => {
  it("counts bytes, and adds nothing around a message", () => {
    expect(new ChunkedFraming().frame("é€😀").toString()).toBe("\n#9\né€😀\n##\n");
  });

  it("gives the same messages for any chunk size and any split, whatever they hold", async () => {
    await fc.assert(
      fc.property(
        fc.array(text, { minLength: 1, maxLength: 3 }),
        fc.integer({ min: 1, max: 12 }),
        fc.constantFrom("", "\0\0", "\r\n "),
        (messages, size, padding) => {
          const stream = messages.flatMap((message) => {
            const bytes = Buffer.from(message);
            const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
              chunk(bytes.subarray(n * size, (n + 1) * size)),
            );
            return [...chunks, Buffer.from(`\n##\n${padding}`)];
          });
          expectAtEverySplit(() => new ChunkedFraming(), Buffer.concat(stream), messages);
        },
      ),
      { seed: 1, numRuns: 60 },
    );
  });

  it.each([
    "<rpc-reply/>",
    "\n#0\n",
    "\n#01\n",
    "\n#-1\n",
    "\n#1x",
    "\n#4294967296\n",
    "\n#12345678901",
    "\n##\n",
    "\n#1\nab",
    "\n#1\na\n\n##\n",
    "\n#1\na\n##x",
  ])("refuses %j", (stream) => {
    expect(() => new ChunkedFraming().deframe(Buffer.from(stream))).toThrow(/chunked framing/);
  });
});

describe("end-of-message framing", () => {
  it("gives the same messages for any split", async () => {
    const message = text.map((each) => `${each}.`).filter((each) => !each.includes("]]>]]>"));
    await fc.assert(
      fc.property(fc.array(message, { minLength: 1, maxLength: 3 }), (messages) => {
        expectAtEverySplit(
          () => new EndOfMessageFraming(),
          Buffer.from(messages.map((each) => `${each}]]>]]>`).join("")),
          messages,
        );
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it("keeps the marker within one block of 4096 bytes", () => {
    for (let length = 8180; length < 8200; length++) {
      const framed = new EndOfMessageFraming().frame("é".padEnd(length, "a"));
      expect(framed.toString()).toMatch(/^éa+ {0,5}\]\]>\]\]>$/);
      expect(Math.floor((framed.length - 6) / 4096)).toBe(Math.floor((framed.length - 1) / 4096));
    }
  });
});

it.each([[USUAL], [["base:1.0"]]])("decodes a reply split at every byte, with %j", async (capabilities) => {
  const message = data("<text>é€😀\n##10.0.0.1##\n##\n&#13;\r\n]]&gt;]]&gt;</text>");
  for (let cut = 0; cut < Buffer.byteLength(message) + 12; cut++) {
    const { read } = await scripted(
      [
        (_, wire) =>
          [wire.frame(message).subarray(0, cut), wire.frame(message).subarray(cut)].forEach((bytes) => wire.raw(bytes)),
      ],
      { capabilities },
    );
    expect(await read(at("text"))).toEqual({ [SHAPES]: { text: "é€😀\n##10.0.0.1##\n##\n\r\n]]>]]>" } });
  }
});
