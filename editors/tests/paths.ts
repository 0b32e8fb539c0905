import fs from "node:fs";
import path from "node:path";

export const root = path.resolve(import.meta.dirname, "../..");
export const spoor = path.resolve(root, process.env.SPOOR ?? "target/debug/spoor");

/** The extension that `.ci/package` built, with the program inside. */
export function vsix(): string {
  const [file] = fs.globSync(`${root}/target/packages/*.vsix`);
  if (!file) throw new Error("run .ci/package first");
  return file;
}

/** The specs and data that the tests open, in a copy. */
export const workspace = path.join(import.meta.dirname, "workspace");
