// Reads the parallel text, and pairs each sentence with its English one.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../dist/base/files.js';
import { readDocuments } from '../../dist/index.js';

// Of the words that have senses, so many must have one that the English sentence has too.
const LEAST_SHARED = { words: 3, share: 0.3 };
const MOST_LENGTH_RATIO = 1.5;
const SEARCHED_LINES = { fewest: 4, most: 60 };

/** NTREX's files are aligned line by line. */
export async function ntrexLines(data, code) {
  const path = join(data, `parallel/ntrex/${code}.txt.gz`);
  return existsSync(path) ? (await readText(path)).trimEnd().split(/\r?\n/) : [];
}

/** By sitting, with the tokenisation undone. */
export async function europarlLines(data, language) {
  const name = new Intl.DisplayNames('en', { type: 'language' }).of(language).toLowerCase();
  const path = join(data, `parallel/europarl/${name}.jsonl.gz`);
  const sittings = new Map();
  for await (const { id, text } of existsSync(path) ? readDocuments(path) : []) {
    const typed = text.replace(/ (?=[,.;:!?%)'’])|(?<=[('’¿¡]) /g, '');
    sittings.set(id.replace(/\.\w+$/, ''), typed.trim().split('\n'));
  }
  return sittings;
}

/**
 * Europarl's lines are in the same order, but some are split, joined or missing. Each is paired with
 * the English line, near the last pair, that shares the most senses with it.
 */
export function* aligned(sentences, english) {
  let [expected, misses] = [0, 0];
  for (const sentence of sentences) {
    const reach = Math.min(SEARCHED_LINES.most, SEARCHED_LINES.fewest + 2 * misses);
    const { text, words } = sentence;
    const listed = words.filter(({ rows }) => rows.length > 0);
    let best = { shared: Math.max(LEAST_SHARED.words, LEAST_SHARED.share * listed.length) - 0.01 };
    for (let line = Math.max(0, expected - reach); line <= expected + reach; line++) {
      const other = english[line];
      if (
        !other ||
        Math.abs(Math.log(other.text.length / text.length)) > Math.log(MOST_LENGTH_RATIO)
      )
        continue;
      const shared = listed.filter(({ rows }) => rows.some((row) => other.senses.has(row))).length;
      if (shared > best.shared) best = { shared, line };
    }
    if (best.line !== undefined) yield [sentence, english[best.line]];
    [expected, misses] = best.line === undefined ? [expected + 1, misses + 1] : [best.line + 1, 0];
  }
}
