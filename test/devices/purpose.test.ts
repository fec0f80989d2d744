import { expect, it } from "vitest";
import { resolveDevice } from "../../lib/config/inventory.js";
import { loginFor, writePurposes } from "../../lib/devices/purpose.js";

const path = (text: string) => text.split("/").map((member) => ({ member }));
const write_credentials = [
  { username: "writer", key_file: "w" },
  { username: "users", password_file: "u", subtrees: ["/a:system/a:user", "/a:system/radius"] },
];
const device = resolveDevice(
  "r1",
  { write_credentials },
  { username: "reader", password_env: "READ" },
  (name) => `/etc/${name}`,
);

it("reads with the device's own login, and writes with that of the longest subtree", () => {
  const own = { name: "r1", groups: [] };
  expect(loginFor(device, "read").device).toEqual({ ...own, username: "reader", password_env: "READ" });
  expect(loginFor(device, [path("a:system/users"), path("b:x")]).device).toEqual({
    ...own,
    username: "writer",
    key_file: "/etc/w",
  });
  expect(loginFor(device, [path("a:system/user/role"), path("a:system/b:radius")]).device).toEqual({
    ...own,
    username: "users",
    password_file: "/etc/u",
  });
  expect(writePurposes(device).map((purpose) => loginFor(device, purpose).device.username)).toEqual([
    "writer",
    "users",
  ]);
});

it("refuses one commit that needs two logins, and names a path of each", () => {
  expect(() => loginFor(device, [path("a:system/user"), path("b:x")])).toThrow(/\/a:system\/user and \/b:x.*"order"/);
});
