// A text without its markup, and the way between its offsets and those of the text as given.
import type { Range } from '../analyser.js';

/** Plain data, so that another thread or machine can be sent it. */
export interface Prose {
  text: string;
  /** For each stretch that was replaced, in order: its start and end in the source, then in `text`. */
  edits: readonly number[];
}

const EDIT_SIZE = 4;
/** Where each side's two offsets stand in an edit. */
const [SOURCE, PROSE] = [0, 2];

export function plainProse(text: string): Prose {
  return { text, edits: [] };
}

export function hasMarkup({ edits }: Prose): boolean {
  return edits.length > 0;
}

/** The place in `edits` of the last one that starts before `offset`. Negative if none does. */
function editBefore({ edits }: Prose, side: number, offset: number): number {
  let low = 0;
  for (let high = edits.length / EDIT_SIZE; low < high; ) {
    const middle = (low + high) >> 1;
    if (edits[middle * EDIT_SIZE + side]! < offset) low = middle + 1;
    else high = middle;
  }
  return (low - 1) * EDIT_SIZE;
}

/** An offset within an edit goes to the edit's `edge` on the other side: 0 is its start, and 1 its end. */
function across(prose: Prose, from: number, edit: number, offset: number, edge: 0 | 1): number {
  if (edit < 0) return offset;
  const to = edit + PROSE - from;
  const past = offset - prose.edits[edit + from + 1]!;
  return past < 0 ? prose.edits[to + edge]! : prose.edits[to + 1]! + past;
}

/** Where the prose before an offset ends in the source. */
export function endInSource(prose: Prose, end: number): number {
  return across(prose, PROSE, editBefore(prose, PROSE, end), end, 1);
}

/** It takes in none of the markup on either side. */
export function inSource(prose: Prose, { start, end }: Range): Range {
  return {
    start: across(prose, PROSE, editBefore(prose, PROSE, start + 1), start, 0),
    end: endInSource(prose, end),
  };
}

/** Undefined for a range that holds nothing but markup. */
export function inProse(prose: Prose, range: Range): Range | undefined {
  let start = across(prose, SOURCE, editBefore(prose, SOURCE, range.start), range.start, 1);
  let end = across(prose, SOURCE, editBefore(prose, SOURCE, range.end), range.end, 0);
  // What is left of a tag at either end is at most a blank line.
  start += /^\s{0,2}/.exec(prose.text.slice(start, start + 2))![0].length;
  end -= /\s{0,2}$/.exec(prose.text.slice(Math.max(0, end - 2), end))![0].length;
  return start < end ? { start, end } : undefined;
}

/** Whether an offset of the prose lies within no edit. */
export function canCutAt(prose: Prose, offset: number): boolean {
  const edit = editBefore(prose, PROSE, offset);
  return edit < 0 || prose.edits[edit + PROSE + 1]! <= offset;
}

/** A stretch between two places that can be cut at, as the prose of its own stretch of the source. */
export function sliceProse(prose: Prose, { start, end }: Range): Prose {
  const first = editBefore(prose, PROSE, start) + EDIT_SIZE;
  const last = editBefore(prose, PROSE, end);
  const sourceStart = endInSource(prose, start);
  return {
    text: prose.text.slice(start, end),
    edits: prose.edits
      .slice(first, last + EDIT_SIZE)
      .map((offset, i) => offset - (i % EDIT_SIZE < PROSE ? sourceStart : start)),
  };
}
