// The pieces that the sections of naim.yaml's schema share.

/** Needs no escaping in a `naim://DEVICE/…` URI, and cannot be taken for `group:NAME`, `!NAME` or an option. */
export const name = {
  type: "string",
  pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,252}$",
  description: 'letters, digits, ".", "_" and "-", starting with a letter or digit',
} as const;

export const text = { type: "string", minLength: 1 } as const;
export const texts = { type: "array", items: text } as const;
export const seconds = { type: "number", minimum: 0, maximum: 31_536_000 } as const;

export const closed = { type: "object", additionalProperties: false } as const;
export const section = { ...closed, default: {} } as const;
