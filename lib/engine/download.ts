// Temporal's own download, as its SDKs use it: an index names the archive for a platform and the program in it.
import { execFile } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";

/** Unpacks the program into `folder`, and returns its path. */
export async function downloadTemporal(
  index: string,
  folder: string,
  signal: AbortSignal,
  onProgress: (line: string) => void,
): Promise<string> {
  onProgress(`Downloading Temporal from ${new URL(index).host}; this is needed only once`);
  const arch = process.arch === "x64" ? "amd64" : process.arch;
  const query = new URLSearchParams({ platform: process.platform, arch, format: "tar.gz" });
  const listing = await get(`${index}?${query.toString()}`, signal);
  const { archiveUrl, fileToExtract } = (await listing.json().catch(() => ({}))) as Record<string, unknown>;
  if (typeof archiveUrl !== "string" || typeof fileToExtract !== "string") {
    throw new Error(`${index} names no archive for ${process.platform} on ${arch}`);
  }
  const archive = join(folder, "archive.tar.gz");
  await mkdir(folder);
  await writeFile(archive, withProgress(await get(archiveUrl, signal), onProgress));
  const name = basename(fileToExtract);
  await promisify(execFile)("tar", ["-xzof", archive, "-C", folder, "--", name]);
  return join(folder, name);
}

async function get(url: string, signal: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal }).catch((error: Error) => {
    throw new Error(`${new URL(url).host} cannot be reached`, { cause: error.cause ?? error });
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status} ${response.statusText}`);
  return response;
}

async function* withProgress(response: Response, onProgress: (line: string) => void): AsyncGenerator<Uint8Array> {
  const total = Number(response.headers.get("content-length"));
  let received = 0;
  let reported = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    received += chunk.length;
    const percent = total ? Math.floor((received / total) * 5) * 20 : 0;
    if (percent > reported) onProgress(`Downloaded ${percent}%`);
    reported = percent;
    yield chunk;
  }
}
