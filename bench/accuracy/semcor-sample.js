// node bench/accuracy/semcor-sample.js FOLDER WORD/POS…   for example: serve/VERB hard/ADJ
// Writes FOLDER/targets.json, with each word's commonest SemCor senses given by their WordNet gloss
// alone, and FOLDER/gold.jsonl, with those senses' occurrences in SemCor, each under its text's id.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../dist/base/collections.js';
import { toJsonLine } from '../../dist/corpus/jsonl.js';
import { documentOfText, readUnifiedTexts } from '../../dist/corpus/unified.js';
import { senses } from '../../dist/index.js';
import { dataPath } from './common.js';

const FEWEST_SENSES = 3;
const MOST_SENSES = 5;
const FEWEST_USES = 10;

const [folder, ...wanted] = process.argv.slice(2);
const documents = [];
for await (const { id, sentences } of readUnifiedTexts(dataPath('en/semcor/semcor.data.xml.gz'))) {
  for (const tokens of sentences) {
    const { text, spans } = documentOfText({ sentences: [tokens] });
    for (const { start, end, lemma, pos, gold } of spans) {
      if (wanted.includes(`${lemma}/${pos}`))
        documents.push({ id, text, span: { start, end, lemma, pos, gold: gold.slice(0, 1) } });
    }
  }
}

const words = [];
const gold = [];
for (const [lemma, uses] of groupBy(documents, ({ span }) => span.lemma)) {
  const glosses = new Map((await senses(lemma)).map(({ sense, gloss }) => [sense, gloss]));
  const commonest = [...groupBy(uses, ({ span }) => span.gold[0])]
    .sort(([, a], [, b]) => b.length - a.length)
    .filter(
      ([, same], rank) =>
        rank < FEWEST_SENSES || (rank < MOST_SENSES && same.length >= FEWEST_USES),
    );
  words.push({
    lemma,
    pos: uses[0].span.pos,
    senses: commonest.map(([id]) => ({ id, gloss: glosses.get(id) })),
  });
  gold.push(
    ...commonest.flatMap(([, same]) =>
      same.map(({ span, ...rest }) => ({ ...rest, spans: [span] })),
    ),
  );
}
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, 'targets.json'), JSON.stringify({ language: 'en', words }, null, 1));
writeFileSync(join(folder, 'gold.jsonl'), gold.map(toJsonLine).join(''));
