// node bench/accuracy/left-out.js [--threads N]
// Takes senses out of a development set's targets, and counts the words for which bootstrap's check
// then shows a group that is mostly of the missing sense.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { groupBy, sum } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { readDocuments } from '../../dist/index.js';
import { resolveTargets } from '../../dist/inventory/targets.js';
import { targetsSchema } from '../../dist/inventory/targets-file.js';
import { findLeftOut } from '../../dist/learn/bootstrap/left-out.js';
import { recipeSchema } from '../../dist/learn/bootstrap/recipe.js';
import { learningOptions } from '../../dist/learn/options.js';
import { withLightRun } from '../../dist/learn/run.js';
import { usageInSentence } from '../../dist/text/context.js';
import { commonest, dataPath, printHeader, printRow } from './common.js';

const { values } = parseArgs({ options: { threads: { type: 'string' } } });
const threads = values.threads && Number(values.threads);
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const glosses = readJson(new URL('coarse-glosses.json', import.meta.url));

const bySynsets = ({ id, synsets }) => ({ id, synsets });
const byGloss = ({ id, gloss }, i, lemma) => ({ id, gloss: gloss ?? glosses[lemma][i] });
const SETS = [
  [
    'en',
    'en/coarse',
    'dev.jsonl.gz',
    { 'CoarseWSD, synsets': bySynsets, 'CoarseWSD, glosses': byGloss },
  ],
  ['ru', 'ru/russe', 'dev.jsonl', { 'RUSSE, glosses and no inventory': byGloss }],
];

/** As many as bootstrap samples, by lemma. */
async function usesIn(path) {
  const all = [];
  for await (const { text, spans } of readDocuments(path))
    all.push({ ...spans[0], ...usageInSentence(text, spans[0]) });
  const byWord = groupBy(new Random(1).shuffled(all), ({ lemma }) => lemma);
  const { occurrencesPerWord } = recipeSchema.parse({});
  return (lemma) => byWord.get(lemma)?.slice(0, occurrencesPerWord) ?? [];
}

/** For each word that can be checked: whether it raises an alarm, and whether each removal shows. */
async function trials(words, usesOf, run) {
  const listings = words.flatMap((word) =>
    [undefined, ...word.senses].map((removed) => ({
      word: { ...word, senses: word.senses.filter((sense) => sense !== removed) },
      uses: usesOf(word.lemma),
      removed,
    })),
  );
  const found = await findLeftOut(listings, run);
  const results = listings.flatMap(({ word, uses, removed }, i) => {
    const meanings = found[i]?.map(({ members }) => commonest(members.map((m) => uses[m].gold[0])));
    if (!meanings) return [];
    return { word, isShown: removed ? meanings.includes(removed.id) : meanings.length > 0 };
  });
  return [...groupBy(results, ({ word }) => word.lemma).values()].map((ofWord) =>
    ofWord.map(({ isShown }) => Number(isShown)),
  );
}

const tally = (hits) => `${sum(hits)} of ${hits.length}`;
printHeader(
  'Targets',
  'First sense removed',
  'Last removed',
  'Each in turn',
  'Alarms with none removed',
);
for (const [language, folder, name, variants] of SETS) {
  const usesOf = await usesIn(dataPath(`${folder}/${name}`));
  const given = readJson(dataPath(`${folder}/targets.json`)).words;
  await withLightRun(learningOptions.parse({ language, threads }), async (run) => {
    for (const [title, describe] of Object.entries(variants)) {
      const described = given.map(({ lemma, pos, senses }) => ({
        ...{ lemma, pos },
        senses: senses.map((sense, i) => describe(sense, i, lemma)),
      }));
      const targets = targetsSchema.parse({ words: described });
      const words = resolveTargets(targets, run.inventory, run.analyser, title);
      const results = await trials(words, usesOf, run);
      const picks = [(all) => all[1], (all) => all.at(-1), (all) => all.slice(1), (all) => all[0]];
      printRow(title, ...picks.map((pick) => tally(results.flatMap(pick))));
    }
  });
}
