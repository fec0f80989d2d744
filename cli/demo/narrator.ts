// Tells the demo as it goes, and holds it to its claims.
import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../lib/config/user-error.js";
import { indent, type Line, paint, write } from "../terminal/lines.js";

export interface Scene {
  readonly title: string;
  /** What was checked and found true. */
  readonly checked: string[];
}

export class Narrator {
  readonly scenes: Scene[] = [];

  constructor(private readonly stream: NodeJS.WriteStream) {}

  scene(title: string): void {
    this.scenes.push({ title, checked: [] });
    write(this.stream, ["", paint("bold", `${this.scenes.length}. ${title}`)]);
  }

  say(...lines: Line[]): void {
    write(this.stream, indent(lines, 3));
  }

  /** Ends the demo if the claim is false. */
  check(claim: string, found: unknown, expected: unknown): void {
    if (!isDeepStrictEqual(found, expected)) {
      const facts = `expected ${JSON.stringify(expected)}, found ${JSON.stringify(found)}`;
      throw new UserError(`The demo failed. It is not true that ${claim}: ${facts}.`);
    }
    this.scenes.at(-1)?.checked.push(claim);
    this.say([paint("green", "✓ "), claim]);
  }
}
