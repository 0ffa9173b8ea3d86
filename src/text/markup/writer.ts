import type { Range } from '../analyser.js';
import { type Prose, plainProse } from './prose.js';

/** A stretch of the source, and what is read in its place. */
export interface Markup extends Range {
  reading: string;
}

export const [NOTHING, SPACE, BREAK] = ['', ' ', '\n\n'];
/** The object replacement character stands for code, so that the words on its two sides form no phrase. */
export const CODE = '\ufffc';

/** From the narrowest to the widest. */
const GAPS = [NOTHING, SPACE, '\n', BREAK];
// As in `<span>Home</span><span>About</span>`, which a style sheet sets apart.
const TWO_WORDS = /^\p{Ll}[\p{Lu}\d]$/u;
const PIECES_A_JOIN = 4096;

/** How wide some white space is, as a place in GAPS. */
function widthOf(space: string): number {
  if (space === NOTHING) return 0;
  const lineEnd = space.indexOf('\n');
  return lineEnd < 0 ? 1 : space.includes('\n', lineEnd + 1) ? 3 : 2;
}

/**
 * Copies a source with its markup replaced. Neighbouring markup and the white space around it become
 * one gap, as wide as the widest of them, so the prose reads as if it had been typed bare.
 */
export class ProseWriter {
  /** How much of the source has been dealt with. */
  position = 0;
  private text = '';
  private readonly pieces: string[] = [];
  private length = 0;
  private readonly edits: number[] = [];
  /** It ends at `position`, and may yet grow. */
  private gap?: { start: number; width: number };

  constructor(private readonly source: string) {}

  /** Markup that begins within earlier markup is ignored. */
  replace({ start, end, reading }: Markup): void {
    if (start < this.position) return;
    this.widenGap(start);
    if (reading.trim()) {
      this.copyUpTo(start);
      this.record(start, end, reading);
    } else {
      if (!this.gap || this.position < start) {
        this.copyUpTo(this.position + this.source.slice(this.position, start).trimEnd().length);
        this.gap = {
          start: this.position,
          width: widthOf(this.source.slice(this.position, start)),
        };
      }
      this.gap.width = Math.max(this.gap.width, widthOf(reading));
    }
    this.position = end;
  }

  finish(): Prose {
    this.widenGap(this.source.length);
    this.copyUpTo(this.source.length);
    if (this.edits.length === 0) return plainProse(this.source);
    return { text: this.text + this.pieces.join(''), edits: this.edits };
  }

  /** Takes in the white space that follows the gap. */
  private widenGap(limit: number): void {
    if (!this.gap) return;
    const end = limit - this.source.slice(this.position, limit).trimStart().length;
    this.gap.width = Math.max(this.gap.width, widthOf(this.source.slice(this.position, end)));
    this.position = end;
  }

  private copyUpTo(end: number): void {
    const { source, position, gap } = this;
    if (gap) {
      const sides = (this.pieces.at(-1)?.at(-1) ?? '') + source.charAt(position);
      const filler = GAPS[gap.width] || (TWO_WORDS.test(sides) ? SPACE : NOTHING);
      this.record(gap.start, position, filler);
      this.gap = undefined;
    }
    this.write(source.slice(position, end));
    this.position = end;
  }

  private record(start: number, end: number, reading: string): void {
    this.edits.push(start, end, this.length, this.length + reading.length);
    this.write(reading);
  }

  private write(piece: string): void {
    if (piece === '') return;
    if (this.pieces.length >= PIECES_A_JOIN) this.text += this.pieces.splice(0).join('');
    this.pieces.push(piece);
    this.length += piece.length;
  }
}
