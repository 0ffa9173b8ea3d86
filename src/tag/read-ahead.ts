import type { Placement } from '../engine/addon.js';

// For text in which every content word is tagged.
const CHARS_A_CORE = 2 ** 14;
const CHARS_A_CORE_BESIDE_A_GPU = 2 ** 17;
const DENSE_SPANS_A_CHAR = 0.1;
const MOST_SPARSENESS = 32;
// However sparse the words. A longer text fills the room alone.
const MOST_CHARS = 2 ** 22;
// About how much of the latest text the density is taken from.
const REMEMBERED_CHARS = 2 ** 16;

/** How much input keeps a model busy where its words are dense. */
export function charsToKeepBusy({
  placement,
  cores,
}: {
  placement: Placement;
  cores: number;
}): number {
  return cores * (placement.device === 'cpu' ? CHARS_A_CORE : CHARS_A_CORE_BESIDE_A_GPU);
}

/**
 * How much input to have under way. Too little leaves the network idle or its batches thin, above
 * all when the model's words are rare. With too much, the work in hand outlives V8's young
 * generation, and the heap grows to several times what is live.
 */
export class ReadAhead {
  private spansAChar = DENSE_SPANS_A_CHAR;

  constructor(private readonly leastChars: number) {}

  /** The share of the room that a text takes. Two fit at least, so that one starts as another ends. */
  shareOf(chars: number): number {
    const sparseness = Math.max(1, Math.min(MOST_SPARSENESS, DENSE_SPANS_A_CHAR / this.spansAChar));
    const room = Math.max(this.leastChars, Math.min(MOST_CHARS, sparseness * this.leastChars));
    return Math.max(chars / MOST_CHARS, Math.min(0.5, chars / room));
  }

  record(chars: number, spans: number): void {
    this.spansAChar = (this.spansAChar * REMEMBERED_CHARS + spans) / (REMEMBERED_CHARS + chars);
  }
}
