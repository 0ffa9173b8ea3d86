// The stages that make the training batches.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../dist/base/random.js';
import { loadInventory } from '../../dist/inventory/load.js';
import { loadWordNet } from '../../dist/inventory/wordnet.js';
import { rowsOfSynsets } from '../../dist/lexicon/entries.js';
import { SHARED_ROWS } from '../../dist/lexicon/lexicon.js';
import { loadLanguage } from '../../dist/text/languages.js';
import { Carrier, evidenceOf } from './carry.mjs';
import { openTeacher, semCorSentences, wordNetSentences } from './english.mjs';
import { ExampleWriter, groupsOf } from './examples.mjs';
import { describeWordnet, Glosses } from './glosses.mjs';
import { europarlLines, ntrexLines } from './parallel.mjs';

// OMW's codes. The others' wordnets are too small for a missing synset to mean much.
export const WORDNETS =
  'als bul cat ces cmn dan deu ell eus fin fra glg heb hrv hun ind ita jpn lit nld pol por ron rus slk slv spa swe tur'.split(
    ' ',
  );
const NTREX_CODES = { als: 'sqi', cmn: 'zho-CN' };

// How many uses to learn from: of each source, in each language that has it.
const USES = { semCor: 80_000, wordNet: 16_000, news: 1900, debates: 6000, examples: 6000 };

const wordNet = await loadWordNet();
const rowOfSynset = rowsOfSynsets(wordNet, SHARED_ROWS);
const isGold = (word) => word.isGold;

export async function labelEnglish(data) {
  const random = new Random(1);
  const teacher = await openTeacher();
  const { lexicon } = teacher;
  const evidenceIn = async (lines) =>
    (await teacher.label(lines.map((text) => ({ text })))).map(evidenceOf);
  const europarl = new Map();
  for (const [sitting, lines] of await europarlLines(data, 'en'))
    europarl.set(sitting, await evidenceIn(lines));
  const ntrex = await evidenceIn(await ntrexLines(data, 'eng'));

  const semCor = await teacher.label(await semCorSentences(data, lexicon));
  const examples = await teacher.label(wordNetSentences(wordNet, lexicon));
  await teacher.close();
  const isNoWord = ({ label }) => label.at(-1) > 0.9;
  const groups = [
    ...groupsOf(semCor, USES.semCor, random, (word) => isGold(word) || isNoWord(word)),
    ...groupsOf(examples, USES.wordNet, random, isGold),
  ];
  const described = describeWordnet(wordNet, wordNet, rowOfSynset);
  return { language: 'en', groups, described, evidence: { europarl, ntrex } };
}

export async function labelLanguage(data, code, evidence) {
  const random = new Random(1);
  const files = readdirSync(join(data, 'wordnets'), { recursive: true });
  const [file] = ['data', 'wikt'].flatMap((kind) =>
    files.filter((name) => name.endsWith(`wn-${kind}-${code}.tab.gz`)),
  );
  const inventory = await loadInventory(join(data, 'wordnets', file));
  const { language } = inventory;
  const analyser = await (await loadLanguage(language)).loadAnalyser();
  const carrier = new Carrier(inventory, analyser, rowOfSynset);
  const sources = {
    ...(await carrier.fromParallelText(data, NTREX_CODES[code] ?? code, evidence)),
    examples: carrier.fromExamples(),
  };
  const groups = Object.entries(sources).flatMap(([source, sentences]) =>
    groupsOf(sentences, USES[source], random),
  );
  return { language, groups, described: describeWordnet(inventory, wordNet, rowOfSynset) };
}

export function toBatches(languages, encoder) {
  const random = new Random(1);
  const wordnets = new Map(languages.map(({ language, described }) => [language, described]));
  const glosses = new Glosses(wordnets, wordNet, random);
  const writer = new ExampleWriter(glosses, SHARED_ROWS + rowOfSynset.size, random);
  const groups = languages.flatMap(({ language, groups }) =>
    groups.map((uses) => [language, uses]),
  );
  for (const [language, uses] of random.shuffled(groups)) writer.add(language, uses);
  return writer.batches(encoder);
}
