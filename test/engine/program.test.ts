import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { type Server, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { ensureTemporalProgram } from "../../lib/engine/program.js";

// Only on Linux does an environment variable move the user's cache.
describe.runIf(process.platform === "linux")("ensureTemporalProgram", () => {
  let root: string;
  let server: Server;
  let index: string;
  let requests: string[];
  let replies: Record<string, string | Buffer>;

  const script = (name: string, body: string) =>
    writeFileSync(join(root, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  const archive = (body: string) => {
    script("temporal", body);
    return execFileSync("tar", ["-cz", "-C", root, "temporal"]);
  };
  const ensure = (progress: string[] = []) => ensureTemporalProgram(undefined, (line) => progress.push(line), index);
  const cached = () => readdirSync(join(root, "cache/naim")).filter((name) => !name.endsWith(".lock"));

  beforeEach(async () => {
    root = mkdtempSync(join(tmpdir(), "naim program "));
    mkdirSync(join(root, "bin"));
    for (const tool of ["tar", "gzip", "mkdir", "cp"]) symlinkSync(`/bin/${tool}`, join(root, "bin", tool));
    vi.stubEnv("PATH", join(root, "bin"));
    vi.stubEnv("XDG_CACHE_HOME", join(root, "cache"));
    requests = [];
    server = createServer(({ url = "" }, response) => {
      requests.push(url);
      const reply = replies[url.split("?")[0]!];
      response.statusCode = reply ? 200 : 503;
      response.end(reply);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    index = `${origin}/index`;
    replies = {
      "/index": JSON.stringify({ archiveUrl: `${origin}/archive`, fileToExtract: "temporal" }),
      "/archive": archive("echo downloaded"),
    };
  });

  afterEach(() => {
    server.close();
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true });
  });

  it("prefers the setting, then PATH", async () => {
    script("bin/temporal", "true");
    expect(await ensureTemporalProgram(join(root, "temporal"), () => {}, index)).toBe(join(root, "temporal"));
    expect(await ensure()).toBe(join(root, "bin/temporal"));
    expect(requests).toEqual([]);
  });

  it("downloads once for racing callers, with progress", async () => {
    const progress: string[] = [];
    const programs = await Promise.all([ensure(progress), ensure(progress), ensure(progress)]);
    expect(programs.map((program) => execFileSync(program).toString())).toEqual(Array(3).fill("downloaded\n"));
    expect(requests).toEqual([expect.stringMatching(/\?platform=linux&arch=(amd|arm)64&format=tar\.gz$/), "/archive"]);
    expect(progress).toEqual(expect.arrayContaining(["Downloaded 100%", expect.stringContaining("Waiting")]));
    expect(cached()).toHaveLength(1);
  });

  it.each([
    ["a refusal", () => delete replies["/archive"], /answered 503/],
    ["a page that is no index", () => (replies["/index"] = "<html>"), /names no archive/],
    ["a cut archive", () => (replies["/archive"] = archive("true").subarray(0, 60)), /unexpected end/i],
    ["a program that does not run", () => (replies["/archive"] = archive("echo wrong CPU >&2; exit 1")), /wrong CPU/],
    ["no connection", () => server.close(), /cannot be reached.*ECONNREFUSED/],
    ["conda's failure", () => script("bin/conda", "echo no such package >&2; exit 1"), /no such package/],
  ])("explains %s and keeps nothing", async (_, arrange, cause) => {
    arrange();
    const error = await ensure().catch((error) => error);
    expect(error).toMatchObject({ expose: true, message: expect.stringMatching(cause) });
    expect(error.message).toContain("temporal.program");
    expect(cached()).toEqual([]);
  });

  it("installs from conda-forge alone where there is a conda", async () => {
    script("bin/mamba", `echo "$@" > "${root}/words"; mkdir -p "$5/bin"; cp "${root}/temporal" "$5/bin"`);
    expect(await ensure()).toContain(join(root, "cache/naim"));
    expect(readFileSync(join(root, "words"), "utf8")).toContain(
      "--override-channels --channel conda-forge temporalio-cli=",
    );
    expect(requests).toEqual([]);
  });
});
