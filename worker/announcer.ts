// Tells a webhook of approvals that wait and of transactions that need attention. Each notice arrives at least once.
import type { Config } from "../lib/config/config.js";
import { UserError } from "../lib/config/user-error.js";
import type { Store } from "../lib/store/store.js";

const TIMEOUT_MS = 10_000;
const GIVE_UP_MS = 24 * 3600_000;

/** Slack and its likes show `text`, and take these three for markup. */
const inert = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Stops at the first notice that does not arrive, so that their order holds. */
export async function sendNotices({ notices }: Store, { approval }: Config): Promise<void> {
  const url = approval.webhook_url ?? process.env[approval.webhook_url_env ?? ""];
  for (const [name, { at, ...notice }] of await notices.all()) {
    if (Date.now() - at < GIVE_UP_MS) {
      if (!url) throw new UserError("The webhook's URL is not set");
      const body = JSON.stringify({ ...notice, text: inert(`naim ${notice.transaction_id}: ${notice.summary}`) });
      const response = await fetch(url, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body,
        redirect: "error",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      }).catch(() => {
        // The cause could repeat the URL, which is often a secret.
        throw new UserError("The webhook does not answer");
      });
      await response.body?.cancel();
      if (!response.ok) throw new UserError(`The webhook answered with status ${response.status}`);
    }
    await notices.remove(name);
  }
}
