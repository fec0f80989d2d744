import type { ModuleFile } from "../module-set.js";
import type { DefaultsMode } from "../profile.js";
import type { Router } from "../router.js";

export const BASE_1_0 = "urn:ietf:params:netconf:base:1.0";
export const BASE_1_1 = "urn:ietf:params:netconf:base:1.1";

/** Only a device that remembers what a client set can report in explicit mode (RFC 6243 section 2). */
export const ALSO_SUPPORTED: Record<DefaultsMode, readonly DefaultsMode[]> = {
  explicit: ["report-all", "trim"],
  trim: ["report-all"],
  "report-all": ["trim"],
};

export function capabilitiesOf({ profile, modules }: Router): string[] {
  const { withDefaults, yangLibrary } = profile;
  const revision = modules.files.find(({ name }) => name === "ietf-yang-library")?.revision;
  const features = [
    profile.writableRunning && "writable-running:1.0",
    profile.candidate && "candidate:1.0",
    profile.confirmedCommit && "confirmed-commit:1.0",
    profile.confirmedCommit === "1.1" && "confirmed-commit:1.1",
    profile.rollbackOnError && "rollback-on-error:1.0",
    profile.validate && "validate:1.1",
    profile.startup && "startup:1.0",
    profile.xpath && "xpath:1.0",
    withDefaults &&
      `with-defaults:1.0?basic-mode=${withDefaults}&also-supported=${ALSO_SUPPORTED[withDefaults].join()}`,
    yangLibrary === "1.0" && `yang-library:1.0?revision=${revision}&module-set-id=${modules.id}`,
    yangLibrary === "1.1" && `yang-library:1.1?revision=${revision}&content-id=${modules.id}`,
  ];
  // YANG 1.1 modules are announced in the library alone, where there is one (RFC 7950 section 5.6.4).
  const announced = modules.files.filter((file) => !file.belongsTo && !(file.yang11 && yangLibrary));
  return [
    ...(profile.base10 ? [BASE_1_0] : []),
    ...(profile.base11 ? [BASE_1_1] : []),
    ...features.flatMap((feature) => (feature ? `urn:ietf:params:netconf:capability:${feature}` : [])),
    ...announced.map(moduleCapability),
  ];
}

function moduleCapability({ namespace, name, revision, features }: ModuleFile): string {
  const parameters = Object.entries({ module: name, revision, features: features.join() }).filter(([, value]) => value);
  return `${namespace}?${parameters.map((parameter) => parameter.join("=")).join("&")}`;
}
