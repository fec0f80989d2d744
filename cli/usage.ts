import { type Command, InvalidArgumentError } from "commander";

/** Adds examples to a command's help. */
export function withExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);
}

export function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

/** For an option that may be given several times, or with commas. */
export function collect(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(",").map((part) => part.trim())].filter(Boolean);
}

/** For an option that may be given several times, and whose value may have commas. */
export const repeat = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];
