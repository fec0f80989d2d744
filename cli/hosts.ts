// What an MCP host needs in order to start naim. Hosts have a folder and a PATH of their own, so paths are absolute.
import { fileURLToPath } from "node:url";
import { type Line, paint } from "./terminal/lines.js";

const MAIN = fileURLToPath(new URL("main.js", import.meta.url));

export function serverCommand(configFile: string): { command: string; args: string[] } {
  return { command: process.execPath, args: [MAIN, "serve", "--config", configFile] };
}

export const hostConfiguration = (configFile: string): object => ({ mcpServers: { naim: serverCommand(configFile) } });

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function hostLines(configFile: string): Line[] {
  const server = serverCommand(configFile);
  const words = [server.command, ...server.args].map(shellWord).join(" ");
  return [
    paint("bold", "Claude Code"),
    `  claude mcp add naim -- ${words}`,
    paint("bold", "Codex"),
    `  codex mcp add naim -- ${words}`,
    paint("bold", "Claude Desktop (claude_desktop_config.json), Cursor (.cursor/mcp.json)"),
    `  ${JSON.stringify(hostConfiguration(configFile))}`,
    paint("bold", "VS Code (.vscode/mcp.json)"),
    `  ${JSON.stringify({ servers: { naim: { type: "stdio", ...server } } })}`,
  ];
}
