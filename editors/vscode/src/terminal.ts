// Shows a run of the `spoor` program in a terminal.
//
// The extension starts the program itself. VS Code's own terminals and tasks would report the exit
// status of a failed assertion as "failed to launch".

import { type ChildProcess, spawn } from "node:child_process";
import * as vscode from "vscode";

export interface Run {
  title: string;
  program: string;
  args: string[];
  cwd: string;
  /** The text for the program's standard input. */
  input: string;
}

const CTRL_C = "\x03";

/** What each exit status means. */
const ENDINGS = [
  "Finished.",
  "Finished, but not every assertion holds.",
  "Stopped because of an error.",
];

let latest: vscode.Terminal | undefined;

/**
 * Starts a run in a new terminal. This closes the previous run's terminal, which stops that run.
 */
export function runInTerminal(run: Run): void {
  const previous = latest;
  latest = vscode.window.createTerminal({ name: run.title, pty: pseudoterminal(run) });
  latest.show(true);
  previous?.dispose();
}

function pseudoterminal({ title, program, args, cwd, input }: Run): vscode.Pseudoterminal {
  const output = new vscode.EventEmitter<string>();
  const write = (text: string) => {
    output.fire(text.replaceAll("\n", "\r\n"));
  };
  const note = (text: string) => {
    write(`\x1b[2m${text}\x1b[0m\n`);
  };
  let child: ChildProcess | undefined;
  return {
    onDidWrite: output.event,
    open() {
      note(`Running ${title.replaceAll(/\p{Cc}/gu, "�")}…`);
      child = spawn(program, args, { cwd, windowsHide: true });
      for (const stream of [child.stdout, child.stderr]) {
        stream?.setEncoding("utf8").on("data", write);
      }
      // If the program ends before it has read its input, its own message says why.
      child.stdin?.on("error", () => undefined).end(input);
      child.on("error", (error) => {
        write(`Cannot run "${program}": ${error.message}\n`);
      });
      child.on("close", (status) => {
        note(ENDINGS[status ?? -1] ?? "Stopped.");
      });
    },
    handleInput(keys) {
      if (keys === CTRL_C) child?.kill("SIGINT");
    },
    close() {
      child?.kill();
    },
  };
}
