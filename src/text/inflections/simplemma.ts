// Turns one of simplemma's tables, from each form to its lemma, into the text that Paradigms reads.
import { buffer } from 'node:stream/consumers';
import xz from 'xz-decompress';
import { chunks } from '../../base/collections.js';
import { forEachPaced, pace } from '../../base/pacing.js';
import type { Watch } from '../../base/watch.js';
import { keyOf, type Segmenter } from '../analyser.js';
import { Paradigms } from './paradigms.js';

const HEADER_BYTES = 6;
const [SAME_LEMMA, WHOLE_LEMMA] = [254, 255];
// Small letters of the Latin, Greek and Cyrillic scripts that folding leaves alone.
const FOLDED = /^[a-zß-öø-ÿāăąćčďđēėęěğģīįıķĺļľłńņňōőŕřśşšţťūůűųźżžșțά-ώа-џ]+$/;

export async function convertTable(
  packed: Uint8Array,
  segmenter: Segmenter,
  watch: Watch,
): Promise<Buffer> {
  const table = await buffer(new xz.XzReadableStream(new Blob([packed as never]).stream()));
  const keyFor = (word: string): string => (FOLDED.test(word) ? word : keyOf(segmenter, word));
  // Millions of short strings would fill the heap, so each run's forms are joined at once.
  const runsOfLemma = new Map<string, string[]>();
  const add = ([written, forms]: [string, string[]]): void => {
    const lemma = keyFor(written);
    const others = forms.map(keyFor).filter((form) => form && form !== lemma);
    const runs = runsOfLemma.get(lemma) ?? [];
    if (others.length > 0) runs.push(others.join('\t'));
    if (lemma) runsOfLemma.set(lemma, runs);
  };
  await forEachPaced(runsIn(table), add, watch);

  const pieces: Buffer[] = [];
  for (const some of chunks(runsOfLemma, 200)) {
    const lines = some.map(([lemma, runs]) => Paradigms.lineOf(lemma, runs));
    pieces.push(Buffer.from(lines.join('')));
    await pace(watch.signal);
  }
  return Buffer.concat(pieces);
}

/**
 * Yields a lemma with the neighbouring forms that share it. A record says how many bytes its form
 * keeps of the last form and what it adds, then how many its lemma drops of the form and what it adds.
 */
function* runsIn(table: Buffer): Generator<[lemma: string, forms: string[]]> {
  let offset = HEADER_BYTES;
  const readNumber = (): number => {
    const byte = table[offset++]!;
    return byte >= 128 ? byte - 128 + 128 * readNumber() : byte;
  };
  const readInto = (word: Buffer, kept: number): number => {
    const length = kept + readNumber();
    for (let i = kept; i < length; i++) word[i] = table[offset++]!;
    return length;
  };
  const [form, lemma] = [Buffer.alloc(2 ** 12), Buffer.alloc(2 ** 12)];
  let run: [string, string[]] = ['', []];
  for (let left = readNumber(); left > 0; left--) {
    const length = readInto(form, readNumber());
    const dropped = table[offset++]!;
    if (dropped !== SAME_LEMMA) {
      yield run;
      const kept = dropped === WHOLE_LEMMA ? 0 : length - dropped;
      for (let i = 0; i < kept; i++) lemma[i] = form[i]!;
      run = [lemma.toString('utf8', 0, readInto(lemma, kept)), []];
    }
    run[1].push(form.toString('utf8', 0, length));
  }
  yield run;
}
