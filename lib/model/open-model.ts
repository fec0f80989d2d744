import type { Annotation } from "./annotation.js";
import type { NaimDocument } from "./document/document.js";
import { openFolder, sourceOf } from "./document/folder.js";
import { LinkedModel } from "./document/linked-model.js";
import type { Model } from "./schema.js";

export interface ModelOptions {
  /** Asked once for each node whose annotation is read. Its members replace those that the Document has. */
  readonly annotate?: (path: string) => Annotation | undefined;
}

/** The model in a folder that `writeDocuments` wrote. A Document is read only when one of its parts is reached. */
export function openModel(folder: string, options: ModelOptions = {}): Model {
  return new LinkedModel(openFolder(folder), options.annotate);
}

export function modelOf(documents: readonly NaimDocument[], options: ModelOptions = {}): Model {
  return new LinkedModel(sourceOf(documents), options.annotate);
}
