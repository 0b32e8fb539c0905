// What `spoor lsp` adds to the Language Server Protocol.

import {
  NotificationType,
  RequestType,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
} from "vscode-languageclient/node";

export interface Status {
  uri: string;
  version: number;
  state: "running" | "done";
  passed: number;
  failed: number;
  /** The assertions that were not checked. */
  unchecked: number;
  errors: number;
  /** The titles of the queued and running jobs. */
  running: string[];
}

export interface Picture {
  title: string;
  html: string;
}

export const statusNotification = new NotificationType<Status>("spoor/status");

export const pictureRequest = new RequestType<TextDocumentPositionParams, Picture | null, void>(
  "spoor/picture",
);

/** The scheme of the read-only view of a log that is compressed, or is not text. */
export const logViewScheme = "spoor-log";

export const logViewRequest = new RequestType<TextDocumentIdentifier, { text: string }, void>(
  "spoor/logView",
);

export const cancelCommand = "spoor.cancel";
