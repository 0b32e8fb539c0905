// The messages between the panel and the script in its webview.

/** To the page: a picture's markup, or a line of text in its place. */
export type Content = { html: string } | { note: string };

/** From the page: it has loaded, or the user chose a place in a file. */
export type Action = "ready" | Place;

export interface Place {
  uri: string;
  line: number;
  character: number;
}
