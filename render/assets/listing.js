// Reads and searches the data behind a list of traces, which `src/statement/listing.rs` writes.

/**
 * The first six arrays have an item for each trace. `events` holds indices into `vocabularies`.
 * @typedef {object} Index
 * @property {string[]} titles
 * @property {string[]} reasons
 * @property {string[]} lateness
 * @property {number[]} lengths
 * @property {number[]} numbers
 * @property {number[]} events
 * @property {string[]} vocabularies
 * @property {number[]} chunks The first trace of each chunk.
 * @property {[string, number[]][]} absent Reasons why traces are not listed, each with the traces'
 *   delta-encoded IDs in the page's directory.
 * @property {boolean} cut Whether some traces did not fit in the page.
 */

/**
 * The details of one trace. `caption` and `path` are HTML that Spoor wrote and escaped.
 * @typedef {object} Entry
 * @property {string} caption
 * @property {import("./timeline.js").TimelineData | null} timeline
 * @property {string | null} path
 */

/** @type {Promise<string[]> | undefined} The names of all the page's traces. */
let directory;

export class Listing {
  /** @type {{ number: number, entries: Promise<Entry[]> } | undefined} The last chunk read. */
  chunk;

  /** @param {Element} root */
  static async read(root) {
    const index = /** @type {Index} */ (await unpack(root.querySelector("script.index")));
    return new Listing(index, root.querySelectorAll("script.chunk"));
  }

  /**
   * @param {Index} index
   * @param {NodeListOf<Element>} chunks
   */
  constructor(index, chunks) {
    this.index = index;
    this.chunks = chunks;
  }

  /** @param {number} trace */
  async entry(trace) {
    const number = this.index.chunks.findLastIndex((first) => first <= trace);
    if (this.chunk?.number !== number) {
      this.chunk = {
        number,
        entries: /** @type {Promise<Entry[]>} */ (unpack(this.chunks[number])),
      };
    }
    return (await this.chunk.entries)[trace - (this.index.chunks[number] ?? 0)];
  }

  /**
   * Finds the traces that have the query in their name, their reason or an event. If none does, it
   * looks for the query's words one by one.
   * @param {string} query
   * @param {string} order The array of the index to sort by. If empty, the list keeps its order.
   */
  matches(query, order) {
    const [all, wanted] = [[...this.index.titles.keys()], query.toLowerCase()];
    let found = wanted ? this.containing(wanted, all) : all;
    if (found.length === 0) {
      found = wanted.split(/\s+/).reduce((left, word) => this.containing(word, left), all);
    }
    if (order === "lengths" || order === "numbers") {
      const keys = this.index[order];
      found.sort((a, b) => (keys[a] ?? 0) - (keys[b] ?? 0));
    }
    return found;
  }

  /**
   * @param {string} wanted In lower case.
   * @param {number[]} traces
   */
  containing(wanted, traces) {
    const { titles, reasons, lateness, events, vocabularies } = this.index;
    const has = (text = "") => text.toLowerCase().includes(wanted);
    const inEvents = vocabularies.map((text) => has(text));
    return traces.filter(
      (trace) =>
        inEvents[events[trace] ?? -1] === true ||
        [titles, reasons, lateness].some((texts) => has(texts[trace])),
    );
  }

  /**
   * Looks for the trace whose name is the query, first exactly and then ignoring case. Returns the
   * trace's index in the list, and text that says why any traces of that name are not in the list.
   * Several traces can have one name, such as `#3` in each of two sets.
   * @param {string} query
   */
  async findByName(query) {
    directory ??= /** @type {Promise<string[]>} */ (unpack(document.querySelector(".directory")));
    const [names, lower] = [await directory, query.toLowerCase()];
    /** @type {((name: string) => boolean)[]} */
    const tests = [(name) => name === query, (name) => name.toLowerCase() === lower];
    for (const isMeant of tests) {
      const trace = this.index.titles.findIndex(isMeant);
      const id = names.findIndex(isMeant);
      const name = names[id] ?? "";
      const reasons = this.index.absent.filter(([, gaps]) => includes(gaps, id)).map(([it]) => it);
      if (trace >= 0) {
        const others = reasons.map((reason) => `Another trace named ${name} ${reason}.`);
        return { trace, absence: others.join(" ") };
      } else if (reasons.length > 1) {
        return { absence: `Several traces are named ${name}. One ${reasons.join(". Another ")}.` };
      } else if (id >= 0) {
        const place = this.index.cut ? "the part of this list that fits in the page" : "this list";
        return { absence: `${name} ${reasons[0] ?? `is not in ${place}`}.` };
      }
    }
    return {};
  }
}

/**
 * @param {number[]} gaps Ascending numbers, each stored as its difference from the previous one.
 * @param {number} wanted
 */
function includes(gaps, wanted) {
  let number = 0;
  return gaps.some((gap) => (number += gap) === wanted);
}

/**
 * Decodes the data that `src/pack.rs` wrote into a script element.
 * @param {Element | null | undefined} script
 * @returns {Promise<unknown>}
 */
function unpack(script) {
  const text = atob(script?.textContent ?? "");
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}
