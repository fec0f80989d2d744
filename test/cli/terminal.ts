// Runs the built command line as a person does: on a terminal, or with a way to interrupt it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { BIN, eventually } from "../support/rig.js";

const PTY = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

export function start(args: string[], env: NodeJS.ProcessEnv, options: { terminal?: boolean; cwd?: string } = {}) {
  const [program, ...words] = [...(options.terminal ? ["/usr/bin/python3", "-c", PTY] : []), process.execPath, BIN];
  const child = spawn(program!, [...words, ...args], {
    cwd: options.cwd,
    env: { ...process.env, TERM: "xterm", NO_COLOR: "1", ...env },
  });
  onTestFinished(() => void child.kill());
  const session = {
    child,
    stdout: "",
    /** Both streams. */
    screen: "",
    read: 0,
    /** Waits for text that comes after the last that was waited for. */
    async see(text: string) {
      await eventually(() => expect(session.screen.slice(session.read)).toContain(text));
      session.read = session.screen.indexOf(text, session.read) + text.length;
    },
    async answer(question: string, answer: string) {
      await session.see(question);
      child.stdin.write(`${answer}\r`);
    },
    exited: once(child, "close").then(([code]) => code as number),
  };
  child.stdout.setEncoding("utf8").on("data", (text) => ((session.stdout += text), (session.screen += text)));
  child.stderr.setEncoding("utf8").on("data", (text) => (session.screen += text));
  return session;
}
