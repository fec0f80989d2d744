import type { Config } from "../lib/config/config.js";
import type { Caption } from "../lib/ir/messages.js";
import type { Store } from "../lib/store/store.js";
import type { Sessions } from "./device/sessions.js";
import type { ModelSync } from "./models/sync.js";

export interface Dependencies {
  /** The configuration as it is now. */
  readonly config: () => Config;
  readonly store: Store;
  readonly sessions: Sessions;
  readonly models: ModelSync;
  /** Whether the cluster has naim's search attributes. */
  readonly isSearchable: () => boolean;
  /** Tells a workflow that still waits for its plan what the UI should show meanwhile. It may not arrive. */
  readonly showUnderWay: (key: string, caption: Caption) => void;
}
