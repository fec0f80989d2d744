// One login (RFC 4252, RFC 4256). A password is sent at most once, so that a wrong one cannot lock the account.
import type { AnyAuthMethod, ParsedKey, Prompt } from "ssh2";
import { STALE_ENVIRONMENT } from "../credentials.js";
import { DeviceError } from "../device-error.js";
import { readPrivateKey } from "./private-key.js";
import { describeHop, type Hop } from "./route.js";

const ASKS_FOR_CODE = /one[- ]time|otp|code|token/i;

export interface Authentication {
  readonly username: string;
  /** The next thing to try, given the methods that the server still accepts. Throws when there is none. */
  next(accepted: readonly string[] | null): Promise<AnyAuthMethod>;
}

/** Reads the keys, so that a fault in the settings shows before anything is sent. */
export async function prepareAuthentication(hop: Hop, fail: (error: unknown) => void): Promise<Authentication> {
  if (!hop.username) throw new DeviceError("login", `There is no user name for ${describeHop(hop)}. Set username.`);
  const optional = await Promise.allSettled(hop.identityFiles.map((file) => readPrivateKey(file, hop.passphrase)));
  const keys = optional.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  if (hop.keyFile) keys.unshift(await readPrivateKey(hop.keyFile, hop.passphrase));
  if (keys.length === 0 && !hop.agent && !hop.password && !hop.code) {
    const settings = hop.isJump ? "jump_key_file or jump_password_env" : "key_file or password_env";
    throw new DeviceError(
      "login",
      `There is no credential for ${describeHop(hop)}. Set ${settings}, or run ssh-agent.`,
    );
  }
  return new Attempts(hop, hop.username, keys, fail);
}

class Attempts implements Authentication {
  readonly #tried = new Set<string>();
  readonly #sent = new Set<string>();

  constructor(
    private readonly hop: Hop,
    readonly username: string,
    private readonly keys: ParsedKey[],
    private readonly fail: (error: unknown) => void,
  ) {}

  async next(accepted: readonly string[] | null): Promise<AnyAuthMethod> {
    const { hop, username } = this;
    const methods = accepted?.filter(Boolean) ?? [];
    const accepts = (method: string): boolean => methods.length === 0 || methods.includes(method);
    if (accepts("publickey")) {
      const key = this.keys.shift();
      if (key) return this.#noting("key", { type: "publickey", username, key });
      if (hop.agent && this.#first("agent"))
        return this.#noting("ssh-agent", { type: "agent", username, agent: hop.agent });
    }
    if (!accepted && this.#first("none")) return { type: "none", username };

    // Some devices list both methods but take the password only by keyboard-interactive.
    const interactive = accepts("keyboard-interactive") && (hop.code || this.#mayUsePassword("keyboard-interactive"));
    const passwordFirst = hop.passwordMethod === "password" && accepts("password") && this.#mayUsePassword("password");
    if (interactive && !passwordFirst && this.#first("keyboard-interactive")) {
      return {
        type: "keyboard-interactive",
        username,
        prompt: (_name, _instructions, _language, prompts, finish) =>
          void this.#answerAll(prompts).then(finish, this.fail),
      };
    }
    if (accepts("password") && this.#mayUsePassword("password"))
      return this.#noting("password", { type: "password", username, password: await hop.password!() });
    throw this.#refusal(methods);
  }

  async #answerAll(prompts: readonly Prompt[]): Promise<string[]> {
    const answers = [];
    for (const prompt of prompts) answers.push(await this.#answer(prompt));
    return answers;
  }

  async #answer({ prompt, echo }: Prompt): Promise<string> {
    const { code, password } = this.hop;
    const isCode =
      ASKS_FOR_CODE.test(prompt) || (!/password/i.test(prompt) && (!password || this.#sent.has("password")));
    const [name, secret] = isCode ? ["one-time code", code] : ["password", echo ? undefined : password];
    if (this.#sent.has(name)) throw this.#refusal([]);
    if (secret) return this.#noting(name, secret());
    const setting = `${this.hop.isJump ? "jump_" : ""}${isCode ? "code_command" : "password_env"}`;
    const question = JSON.stringify(prompt.trim().slice(0, 80));
    throw new DeviceError("login", `The login to ${describeHop(this.hop)} asks ${question}. Set ${setting}.`);
  }

  #mayUsePassword(method: Hop["passwordMethod"]): boolean {
    return Boolean(this.hop.password) && !this.#sent.has("password") && (this.hop.passwordMethod ?? method) === method;
  }

  #first(step: string): boolean {
    return !this.#tried.has(step) && Boolean(this.#tried.add(step));
  }

  #noting<Result>(credential: string, result: Result): Result {
    this.#sent.add(credential);
    return result;
  }

  #refusal(methods: readonly string[]): DeviceError {
    const tried = this.#sent.size > 0 ? `with the ${[...this.#sent].join(" and the ")}` : "since no credential fits";
    const accepts = methods.length > 0 ? ` It accepts: ${methods.join(", ")}.` : "";
    const advice = this.#sent.has("password") ? STALE_ENVIRONMENT : "";
    const failed = `The login to ${describeHop(this.hop)} as ${this.username} failed ${tried}.`;
    return new DeviceError("login", `${failed}${accepts} Check username and the credential.${advice}`);
  }
}
