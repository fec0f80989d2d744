import type { AuthContext, AuthenticationType } from "ssh2";
import { afterEach, describe, expect, it, vi } from "vitest";
import { sshPeer } from "./ssh-peer.js";

const printing = (code: string) => [process.execPath, "-p", code];

/** Accepts "s3cret" by the `working` methods, and records each secret that it is sent. */
async function passwordPeer(offered: AuthenticationType[], working = offered) {
  const heard: string[] = [];
  const authenticate = (context: AuthContext) => {
    const check = (secret: string, again = () => context.reject(offered)) => {
      heard.push(secret);
      if (secret === "s3cret" && working.includes(context.method)) context.accept();
      else again();
    };
    if (!offered.includes(context.method)) context.reject(offered);
    else if (context.method === "password") check(context.password);
    else if (context.method === "keyboard-interactive") {
      const ask = () =>
        context.prompt(
          [{ prompt: "Password: ", echo: false }],
          (answers) => Array.isArray(answers) && check(answers[0]!, ask),
        );
      ask();
    }
  };
  return { heard, ...(await sshPeer(authenticate)) };
}

afterEach(() => void vi.unstubAllEnvs());

describe.each<[AuthenticationType[], AuthenticationType[]?]>([
  [["password"]],
  [["keyboard-interactive"]],
  [["password", "keyboard-interactive"], ["keyboard-interactive"]],
])("a device that offers %j", (offered, working) => {
  it("takes the right password", async () => {
    const { pool, device, heard } = await passwordPeer(offered, working);
    expect([(await pool.login(device)).open, heard]).toEqual([true, ["s3cret"]]);
  });

  it("is sent a wrong one once", async () => {
    const { pool, device, heard, file } = await passwordPeer(offered, working);
    const error = await pool.login({ ...device, password_file: file("wrong", "hunter2") }).catch((each) => each);
    expect(error).toMatchObject({
      kind: "login",
      message: expect.stringMatching(/as admin failed with the password\..*Check username/),
    });
    expect([heard, error.message.includes("hunter2")]).toEqual([["hunter2"], false]);
  });
});

it("uses the method that the inventory names", async () => {
  const { pool, device, heard } = await passwordPeer(["password", "keyboard-interactive"], ["password"]);
  expect([(await pool.login({ ...device, password_method: "password" })).open, heard]).toEqual([true, ["s3cret"]]);
});

it("sends no password to a host with an unknown key", async () => {
  const { pool, device, heard, file } = await passwordPeer(["password"]);
  await expect(pool.login({ ...device, known_hosts: file("empty", "") })).rejects.toMatchObject({ kind: "host-key" });
  expect(heard).toEqual([]);
});

it("offers a jump host its own password, never the device's", async () => {
  const { pool, device, heard, file } = await passwordPeer(["password"]);
  const behind = { ...device, jump: `127.0.0.1:${device.port}`, ssh_agent: false };
  await expect(pool.login(behind)).rejects.toThrow(/no credential for the jump host/);
  await expect(pool.login({ ...behind, jump_password_file: file("jump", "gate") })).rejects.toThrow(
    /login to the jump host/,
  );
  expect(heard).toEqual(["gate"]);
});

it("says so when the password has expired", async () => {
  const { pool, device } = await sshPeer((context) =>
    context.method === "password" ? context.requestChange("Expired", () => {}) : context.reject(["password"]),
  );
  await expect(pool.login(device)).rejects.toMatchObject({
    kind: "login",
    message: expect.stringContaining("has expired"),
  });
});

describe("a one-time code", () => {
  const asking = (prompts: string[], expected: string[]) => (context: AuthContext) => {
    if (context.method === "password") return context.reject(["keyboard-interactive"], context.password === "s3cret");
    if (context.method !== "keyboard-interactive")
      return context.reject(prompts.length > 1 ? ["keyboard-interactive"] : ["password"]);
    const questions = prompts.map((prompt) => ({ prompt, echo: false }));
    context.prompt(questions, (answers) =>
      String(answers) === String(expected) ? context.accept() : context.reject(["keyboard-interactive"]),
    );
  };

  it.each([
    [
      ["Password: ", "Verification code: "],
      ["s3cret", "123456"],
    ],
    [
      ["One-time password (OATH) for admin: ", "Password: "],
      ["123456", "s3cret"],
    ],
    [["Response: "], ["123456"]],
  ])("answers %j", async (prompts, expected) => {
    const { pool, device } = await sshPeer(asking(prompts, expected));
    expect((await pool.login({ ...device, code_command: printing("123456") })).open).toBe(true);
  });

  it("is asked for by name when it is missing", async () => {
    const { pool, device } = await sshPeer(asking(["Password: ", "Token: "], []));
    await expect(pool.login(device)).rejects.toThrow(/asks "Token:". Set code_command/);
  });
});

describe("a password", () => {
  it("is read at each login, from the environment, a file or a command", async () => {
    const { pool, device, heard, file } = await passwordPeer(["password"]);
    const attempt = (settings: object) =>
      pool.login({ ...device, password_file: undefined, ...settings }).catch(() => {});
    for (const secret of ["old", " new "]) {
      vi.stubEnv("R1_PASSWORD", secret);
      await attempt({ password_env: "R1_PASSWORD" });
      await attempt({ password_file: file("rotated", `\uFEFF${secret}\r\n\r\n`) });
      await attempt({ password_command: printing("process.env.NAIM_DEVICE + process.env.R1_PASSWORD") });
    }
    expect(heard).toEqual(["old", "old", "r1old", " new ", " new ", "r1 new "]);
  });

  it.each([
    [{ password_env: "R1_UNSET" }, /R1_UNSET \(password_env\) is empty or not set/],
    [
      { password_command: printing("console.log('hunter2'); process.exit(3)") },
      /^password_command \(\S+\) failed: status 3\. Run it by hand to see why\.$/,
    ],
    [{ password_command: ["./no-such-program"] }, /ENOENT/],
    [{ password_env: "A", password_command: ["b"] }, /Only one of/],
  ])("that cannot be had is explained: %j", async (settings, message) => {
    const { pool, device, heard } = await passwordPeer(["password"]);
    await expect(pool.login({ ...device, password_file: undefined, ...settings })).rejects.toMatchObject({
      kind: "login",
      message: expect.stringMatching(message),
    });
    expect(heard).toEqual([]);
  });
});
