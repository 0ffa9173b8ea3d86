// What the accuracy tables share.
import { join } from 'node:path';
import { argmax } from '../../dist/base/collections.js';
import { score } from '../../dist/evaluate/scores.js';
import { readLabels, toExamples } from '../../dist/learn/labelled.js';
import { fail } from '../../scripts/shell.mjs';

export function dataPath(path) {
  if (!process.env.POLYSEME_DATA) fail('Skipped: POLYSEME_DATA is not set.');
  return join(process.env.POLYSEME_DATA, path);
}

/** The labelled examples of the lesson's words. */
export async function readGold(path, { table, analyser }) {
  return toExamples(await readLabels([path], analyser, {}), table, {}).flat();
}

/** `accuracy / macro-F1`, each the mean over words. */
export function scoreCell(examples, probabilities, table) {
  const outcomes = examples.map(({ candidates, answer }, i) => {
    const listed = table.amongListed(candidates, probabilities[i]);
    const { lemma, pos, id } = table.classes[candidates[answer]];
    return {
      set: '',
      lemma,
      pos,
      gold: [id],
      sense: table.classes[candidates[argmax(listed)]].id,
      confidence: Math.max(...listed),
    };
  });
  const { recall, macroF1 } = score(outcomes).meanOverWords;
  return `${recall.toFixed(3)} / ${macroF1.toFixed(3)}`;
}

export function printRow(...cells) {
  console.log(`| ${cells.join(' | ')} |`);
}

export function printHeader(...cells) {
  printRow(...cells);
  printRow(...cells.map(() => '---'));
}
