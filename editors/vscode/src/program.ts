// Finds the `spoor` program.

import fs from "node:fs";
import path from "node:path";
import { settings } from "./settings";

/** The setting `spoor.path` if it is set, or else the extension's own program, or else the one on the PATH. */
export function findProgram(extensionFolder: string): string {
  const configured = settings().path;
  if (configured) return configured;
  const name = process.platform === "win32" ? "spoor.exe" : "spoor";
  const bundled = path.join(extensionFolder, "bin", name);
  if (!fs.existsSync(bundled)) return "spoor";
  makeExecutable(bundled);
  return bundled;
}

/** A file can lose its executable bit when an extension is packed or installed. */
function makeExecutable(file: string): void {
  try {
    fs.accessSync(file, fs.constants.X_OK);
  } catch {
    try {
      fs.chmodSync(file, 0o755);
    } catch {
      // Starting the program will fail too, and that error is shown.
    }
  }
}
