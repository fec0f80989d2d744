// Where the store is. With no URL it is SQLite in the state folder.
import { section, text } from "./schema-parts.js";

export const storeSchema = {
  ...section,
  properties: {
    url_env: {
      type: "string",
      pattern: "^[A-Za-z_][A-Za-z0-9_]*$",
      description: "the name of the environment variable that holds a PostgreSQL URL",
    },
    url_file: {
      type: "string",
      pattern: "^(?!.*://).+$",
      description: "the path of a file that holds a PostgreSQL URL; it wins over url_env",
    },
    keys_file: { ...text, description: "The keys that seal the store. Default: keys.json in the state folder." },
  },
} as const;
