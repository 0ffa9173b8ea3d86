// A whole inventory's lexicon as one run of bytes: the length of each part, and then the parts.
import { PolysemeError } from '../base/errors.js';
import { FlatTrie } from '../base/flat-trie.js';
import { CLASS_COLUMNS, type Tables } from './tables.js';

export interface PackedParts extends Tables {
  /** As text/inflections/stored.ts has them. Empty for the bundled WordNet. */
  inflections: Uint8Array;
}

// Those of whole numbers come first, so that they are aligned.
const PARTS = ['classes', 'firstClasses', 'trie', 'records', 'inflections'] as const;
const NUMBER_BYTES = Int32Array.BYTES_PER_ELEMENT;

export function packLexicon(parts: PackedParts): Buffer {
  const lengths = Uint32Array.from(PARTS, (name) => parts[name].byteLength);
  const views = [lengths, ...PARTS.map((name) => parts[name])];
  return Buffer.concat(
    views.map(({ buffer, byteOffset, byteLength }) => Buffer.from(buffer, byteOffset, byteLength)),
  );
}

/** The parts share the memory of `bytes`. `source` names them in an error. */
export function unpackLexicon(bytes: Buffer, source: string): PackedParts {
  let end = NUMBER_BYTES * PARTS.length;
  const next = (place: number): Buffer => {
    const start = end;
    end += bytes.length >= start ? bytes.readUInt32LE(NUMBER_BYTES * place) : 0;
    return bytes.subarray(start, end);
  };
  const numbers = ({ buffer, byteOffset, length }: Buffer): Int32Array =>
    new Int32Array(buffer, byteOffset, Math.floor(length / NUMBER_BYTES));
  try {
    const [classes, firstClasses, trie] = [numbers(next(0)), numbers(next(1)), numbers(next(2))];
    const parts = { classes, firstClasses, trie, records: next(3), inflections: next(4) };
    const isWhole = end === bytes.length && CLASS_COLUMNS * firstClasses.at(-1)! === classes.length;
    if (isWhole && new FlatTrie(trie).hasFreeSlot) return parts;
  } catch {
    // A part that does not start where a number can.
  }
  throw new PolysemeError('BAD_MODEL', `${source}: not a whole lexicon. Copy the model again.`);
}
