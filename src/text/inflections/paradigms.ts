import { pace } from '../../base/pacing.js';

const [TAB, NEWLINE] = [9, 10];
const BYTES_A_TURN = 2 ** 16;

/**
 * Lines of UTF-8, each a lemma and then its forms, with tabs between them. One hash table of the
 * words' offsets serves look-ups both ways, and neither it nor the text is on the heap.
 */
export class Paradigms {
  private constructor(
    private readonly text: Buffer,
    /** A word's offset + 1, or else 0. */
    private readonly slots: Uint32Array,
  ) {}

  static async index(text: Buffer, signal?: AbortSignal): Promise<Paradigms> {
    let words = 0;
    for (let from = 0; from < text.length; from += BYTES_A_TURN) {
      words += countWords(text.subarray(from, from + BYTES_A_TURN));
      await pace(signal);
    }
    const paradigms = new Paradigms(text, new Uint32Array(Math.ceil(1.5 * words) + 2));
    for (let from = 0; from < text.length; await pace(signal)) from = paradigms.addSome(from);
    return paradigms;
  }

  static lineOf(lemma: string, forms: Iterable<string>): string {
    return `${[lemma, ...forms].join('\t')}\n`;
  }

  /** The lemmas that list a form. */
  lemmasOf(form: string): string[] {
    return this.offsetsOf(form)
      .filter((offset) => this.text[offset - 1] === TAB)
      .map((offset) => {
        const start = this.text.lastIndexOf(NEWLINE, offset) + 1;
        return this.text.toString('utf8', start, endOfWord(this.text, start));
      });
  }

  hasLemma(lemma: string): boolean {
    return this.lineStartOf(lemma) !== undefined;
  }

  /** Undefined for a word that is no lemma. */
  formsOf(lemma: string): string[] | undefined {
    const start = this.lineStartOf(lemma);
    if (start === undefined) return undefined;
    const line = this.text.toString('utf8', start, this.text.indexOf(NEWLINE, start));
    return line.split('\t').slice(1);
  }

  private lineStartOf(lemma: string): number | undefined {
    return this.offsetsOf(lemma).find((offset) => this.text[offset - 1] !== TAB);
  }

  /** Gives the offset to go on from. */
  private addSome(from: number): number {
    const { text, slots } = this;
    let start = from;
    while (start < Math.min(from + BYTES_A_TURN, text.length)) {
      const end = endOfWord(text, start);
      let slot = hashOf(text, start, end) % slots.length;
      while (slots[slot]) slot = (slot + 1) % slots.length;
      slots[slot] = start + 1;
      start = end + 1;
    }
    return start;
  }

  private offsetsOf(word: string): number[] {
    const { text, slots } = this;
    const bytes = Buffer.from(word);
    const offsets: number[] = [];
    let slot = hashOf(bytes, 0, bytes.length) % slots.length;
    for (; slots[slot]; slot = (slot + 1) % slots.length) {
      const start = slots[slot]! - 1;
      let same = 0;
      while (same < bytes.length && text[start + same] === bytes[same]) same++;
      if (same === bytes.length && text[start + same]! <= NEWLINE) offsets.push(start);
    }
    return offsets;
  }
}

function countWords(text: Uint8Array): number {
  let words = 0;
  for (let i = 0; i < text.length; i++) if (text[i]! <= NEWLINE) words++;
  return words;
}

function endOfWord(text: Uint8Array, start: number): number {
  let end = start;
  while (end < text.length && text[end]! > NEWLINE) end++;
  return end;
}

/** FNV-1a, cut to a size that stays a small integer. */
function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = start; i < end; i++) hash = Math.imul(hash ^ bytes[i]!, 0x01000193);
  return hash >>> 2;
}
