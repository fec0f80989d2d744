// `naim doc view`: what an agent would be shown for a folder of NAIM Documents.
import { loadAnnotations, SHIPPED_ANNOTATIONS } from "../../lib/model/annotations/load.js";
import { openModel } from "../../lib/model/open-model.js";
import { renderHits, search } from "../../lib/model/view/search.js";
import { parseViewUri, renderView } from "../../lib/model/view/view.js";
import { print } from "../output.js";

/** Documents belong to no device, so links and examples carry this name. */
const DEVICE = "device";

/** `path` may end in `?page=2`, or be a link from an earlier view. With `search`, it limits the search. */
export function showView(docDir: string, path: string | undefined, options: { search?: string; json: boolean }): void {
  const { annotate } = loadAnnotations([SHIPPED_ANNOTATIONS]);
  const model = openModel(docDir, { annotate });
  const request = parseViewUri(
    path?.startsWith("naim://") ? path : `naim://${DEVICE}/${path?.replaceAll("%", "%25") ?? ""}`,
  );
  if (options.search === undefined) print(options.json, { view: renderView(model, request) }, ({ view }) => view);
  else {
    const hits = search(model, options.search, { under: request.path });
    print(options.json, { hits }, () => renderHits(request.device, hits));
  }
}
