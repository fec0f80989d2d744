import { type Command, Option } from "commander";

export function withLoginOptions(command: Command): Command {
  return command
    .option("--username <name>", "the login name")
    .option("--key-file <file>", "log in with this private SSH key")
    .option("--ssh-agent", "log in with the SSH agent")
    .option("--password-env <NAME>", "log in with the password in this environment variable")
    .addOption(new Option("--password-file <file>", "log in with the password in this file").conflicts("passwordEnv"))
    .option("--known-hosts <file>", "the trusted host keys (default: ~/.ssh/known_hosts)");
}
