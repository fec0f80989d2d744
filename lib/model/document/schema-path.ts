// A schema path names every node from the root down, choices, cases, input and output included.
// A step has a module name where the module changes: `/ietf-interfaces:interfaces/interface/ietf-ip:ipv4`.

export interface Step {
  readonly module: string;
  readonly name: string;
}

/** Splits `module:name`; a bare name gets `module`. */
export function splitName(text: string, module = ""): Step {
  const colon = text.indexOf(":");
  return colon < 0 ? { module, name: text } : { module: text.slice(0, colon), name: text.slice(colon + 1) };
}

export function parseSchemaPath(path: string): Step[] {
  const steps: Step[] = [];
  for (const text of path.split("/").slice(1)) steps.push(splitName(text, steps.at(-1)?.module));
  return steps;
}

export function formatStep({ module, name }: Step, parentModule: string | undefined): string {
  return module === parentModule ? name : `${module}:${name}`;
}

export function formatSchemaPath(steps: readonly Step[]): string {
  return steps.reduce((path, step, index) => `${path}/${formatStep(step, steps[index - 1]?.module)}`, "");
}
