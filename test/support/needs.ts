import { existsSync } from "node:fs";

const PARTS = {
  netconfd: "/usr/sbin/netconfd",
  "openssh-server": "/usr/sbin/sshd",
  postgresql: "/usr/lib/postgresql",
  python3: "/usr/bin/python3",
  "python3-ncclient": "/usr/lib/python3/dist-packages/ncclient",
  "libyang2-tools": "/usr/bin/yanglint",
  "libyuma-base": "/usr/share/yuma/modules",
  "util-linux": "/usr/bin/prlimit",
};

/** Whether these Debian packages are installed, for `describe.runIf`. In CI a missing one fails the run. */
export function needs(...packages: (keyof typeof PARTS)[]): boolean {
  const missing = packages.filter((name) => !existsSync(PARTS[name])).join(", ");
  if (!missing) return true;
  if (process.env.CI) throw new Error(`CI needs ${missing}`);
  process.stderr.write(`SKIPPED: tests that need ${missing}, which is not installed\n`);
  return false;
}
