// Questions go to standard error, so that they are seen when the result is redirected.
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { isatty } from "node:tty";
import { printable } from "../output.js";
import { UserError } from "../../lib/config/user-error.js";

const DRAIN_MS = 20;

export const canAsk = (): boolean => isatty(0);

function readLine(prompt: string, output: Writable, terminal: boolean): Promise<string> {
  const reader = createInterface({ input: process.stdin, output, terminal });
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      process.stderr.write("\n");
      reject(new UserError("Stopped with no answer given."));
    };
    // Ctrl-C and Ctrl-D both close it.
    reader.once("close", giveUp);
    reader.question(printable(prompt), (answer) => {
      reader.off("close", giveUp).close();
      resolve(answer);
    });
  });
}

export async function ask(question: string, fallback = ""): Promise<string> {
  const prompt = `${question}${fallback && ` [${fallback}]`}: `;
  return (await readLine(prompt, process.stderr, isatty(2))).trim() || fallback;
}

/** What is typed is not shown. */
export async function askSecret(question: string): Promise<string> {
  const answer = readLine("", new Writable({ write: (_chunk, _encoding, done) => done() }), true);
  process.stderr.write(`${printable(question)}: `);
  const secret = await answer;
  process.stderr.write("\n");
  return secret;
}

/** Node cannot flush a terminal's input, so this reads what waits there and drops it. */
async function dropTypedAhead(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  await sleep(DRAIN_MS);
  await nextTurn();
  process.stdin.pause().setRawMode(false);
}

/** A "y" that was typed before the question is no answer to it. */
export async function confirm(question: string): Promise<boolean> {
  await dropTypedAhead();
  return /^y(es)?$/i.test((await readLine(`${question} [y/N] `, process.stderr, isatty(2))).trim());
}
