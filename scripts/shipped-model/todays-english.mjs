// The stages after the student: it learns today's English, and is then pruned and distilled into the fast model.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../dist/base/random.js';
import { computeOptions, placeInference, placeTraining } from '../../dist/engine/placement.js';
import { readSupplement } from '../../dist/inventory/supplement.js';
import { loadWordNet } from '../../dist/inventory/wordnet.js';
import { withTensors } from '../../dist/learn/student.js';
import { WORDNET_ROWS } from '../../dist/lexicon/english.js';
import { rowsOfSynsets } from '../../dist/lexicon/entries.js';
import { SHARED_ROWS } from '../../dist/lexicon/lexicon.js';
import { openLexicon, readModel, writeModel } from '../../dist/model/folder.js';
import { loadAnalyser } from '../../dist/text/english/analyser.js';
import { distil, mixture } from './distil.mjs';
import { batchFor } from './examples.mjs';
import { publicSources } from './marked-sentences.mjs';
import { pruned, unitImportance } from './prune.mjs';
import { withSupplementRows } from './supplement-rows.mjs';
import { Teacher, unrounded } from './teacher.mjs';
import { clockTimes, renamed, splitVerbs, writtenSources } from './written-sentences.mjs';

// `newSenses` multiplies the probability of the supplement's senses, which older text cannot have.
// `doubt` is what a mark leaves to the senses that it rules out, where labels are noisy.
// `markWeight` is how much a marked word counts.
const SOURCES = {
  encyclopaedia: { newSenses: 0.1 },
  semcor: { newSenses: 0 },
  dictionary: { newSenses: 0 },
  glosses: { newSenses: 0 },
  masc: { newSenses: 0.3, doubt: 0.1 },
  web: { newSenses: 0.3, markWeight: 1.5 },
  usage: { markWeight: 3 },
  news: { newSenses: 0.3 },
  splitVerbs: { newSenses: 0.1 },
  renamed: { newSenses: 0.1 },
  clockTimes: { newSenses: 0.1 },
};

const SCHEDULE = { batchSequences: 128, warmupShare: 0.02 };

const TEACHING = {
  ...SCHEDULE,
  views: { titles: 0.09, capitals: 0.05, lowerCase: 0.03, queries: 0.1, commands: 0.25 },
  vectorWeight: 2,
  dropout: 0.05,
  headLearningRate: 2e-3,
  frozenRows: WORDNET_ROWS,
};

const DISTILLING = {
  ...SCHEDULE,
  shares: {
    ...{ newSenses: 6, oldSenses: 4.5, usage: 2.2, web: 4, splitVerbs: 1.2, renamed: 1 },
    ...{ semcor: 12, glosses: 5, masc: 3.5, dictionary: 24, encyclopaedia: 33.5 },
    ...{ news: 1.5, otherLanguages: 1.5, clockTimes: 0.1 },
  },
  views: { titles: 0.06, capitals: 0.035, lowerCase: 0.03, queries: 0.08, commands: 0.15 },
  vectorWeight: 4,
  dropout: 0,
  encoderLearningRate: 6e-4,
  headLearningRate: 6e-4,
};

// `shares` are percent of the sentences. Those that only repeat the teacher keep it from being forgotten.
const RECIPES = {
  taught: {
    ...TEACHING,
    seed: 2,
    sentences: 780_000,
    shares: {
      ...{ newSenses: 10.2, oldSenses: 8, usage: 5.5, web: 7, splitVerbs: 2.1, renamed: 2.4 },
      ...{ semcor: 10.5, glosses: 6.5, masc: 2, dictionary: 12.5, encyclopaedia: 30.5 },
      ...{ news: 1.1, otherLanguages: 1.5, clockTimes: 0.2 },
    },
    encoderLearningRate: 2.5e-4,
  },
  // The first teacher's habits contradict the marks. In this round the teacher has fewer of them.
  english: {
    ...TEACHING,
    seed: 4,
    sentences: 168_000,
    shares: {
      ...{ newSenses: 9, oldSenses: 9, usage: 11, web: 12, splitVerbs: 1.5, renamed: 4.5 },
      ...{ semcor: 11, glosses: 4, masc: 6, dictionary: 13, encyclopaedia: 15 },
      ...{ news: 2.5, otherLanguages: 1.4, clockTimes: 0.1 },
    },
    encoderLearningRate: 1.5e-4,
  },
  // A short round mends what the pruning broke, and shows early whether a shape is worth the long one.
  recovered: { ...DISTILLING, seed: 3, sentences: 300_000 },
  fast: { ...DISTILLING, seed: 1003, sentences: 1_080_000 },
};
// The written sentences make the newer senses seem commoner than they are.
const NEW_SENSE_BIAS = -0.5;
const FAST_SHAPE = { layers: [0, 1, 3, 5], intermediate: 768 };

export async function save(folder, { manifest, encoder }) {
  const { formatVersion, sha256, ...description } = manifest;
  const architecture = { ...description.architecture, encoder: encoder.config };
  mkdirSync(`${folder}.unfinished`, { recursive: true });
  await writeModel(`${folder}.unfinished`, { ...description, architecture }, encoder, true);
  renameSync(`${folder}.unfinished`, folder);
}

export async function todaysEnglish({ data, work, threads, log }) {
  const at = (name) => join(work, name);
  const [wordNet, english] = await Promise.all([loadWordNet(), loadAnalyser()]);
  const supplement = await readSupplement(wordNet);
  const whole = { senses: supplement.length, last: supplement.at(-1).id };
  const lexicon = await openLexicon({ words: 'wordnet', supplement: whole });
  const compute = computeOptions.parse({ threads });
  const placement = placeTraining(compute);
  const written = writtenSources(supplement, wordNet);

  const tools = { lexicon, usage: written.training.usage };
  const from = async (names, make, most = Infinity) => {
    const sentences = [];
    for (const name of names) sentences.push((await sentencesOf(name)).slice(0, most));
    return make(sentences.flat(), { ...tools, random: new Random(1) });
  };
  const makers = {
    ...publicSources(data, at('semcor.jsonl.gz'), { wordNet, english }),
    splitVerbs: () =>
      from(['semcor', 'dictionary', 'masc', 'web', 'encyclopaedia'], splitVerbs, 400_000),
    renamed: () => from(['semcor', 'web'], renamed),
    clockTimes: () => from(['semcor', 'masc', 'web', 'news', 'encyclopaedia'], clockTimes),
  };
  async function sentencesOf(name) {
    if (written.training[name]) return written.training[name];
    const path = at(`${name}.sentences.jsonl`);
    if (!existsSync(path)) {
      const lines = [];
      for await (const sentence of await makers[name]()) lines.push(JSON.stringify(sentence));
      writeFileSync(path, lines.join('\n'));
    }
    return readFileSync(path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }
  async function sourcesOf(shares) {
    const sources = [];
    for (const [name, percent] of Object.entries(shares))
      sources.push({ ...SOURCES[name], share: percent / 100, sentences: await sentencesOf(name) });
    return sources;
  }

  async function withTeacher(folder, use) {
    const model = await readModel(folder);
    const own = await openLexicon(model.manifest);
    const knowsTodaysEnglish = folder === at('english');
    const teacher = await Teacher.open(model, own, placeInference(compute), knowsTodaysEnglish);
    return use({ teacher, lexicon: own, english }, model).finally(() => teacher.close());
  }

  async function train(name, start, teacher) {
    const student = await readModel(at(start));
    const recipe = { ...RECIPES[name], sources: await sourcesOf(RECIPES[name].shares) };
    const checkpoint = at(`${name}.checkpoint`);
    const run = (tools) => distil(student, recipe, { ...tools, checkpoint, placement, log });
    return withTeacher(at(teacher), run);
  }

  /** Also what a contributor runs on the shipped model, for lines that were added to the supplement. */
  function addRows(folder, rivalSources) {
    return withTeacher(folder, async (tools, model) => {
      const sources = await sourcesOf(
        Object.fromEntries(['newSenses', 'oldSenses', ...rivalSources].map((name) => [name, 1])),
      );
      const sentences = sources.flatMap((source) =>
        source.sentences
          .filter(({ illustrates, marks }) => illustrates || marks.length > 0)
          .map((sentence) => ({ ...sentence, source })),
      );
      tools.teacher.lexicon = lexicon;
      const rowOfSynset = rowsOfSynsets(wordNet, SHARED_ROWS);
      return withSupplementRows(
        model,
        supplement,
        sentences,
        { ...tools, lexicon, rowOfSynset },
        new Random(1),
      );
    });
  }

  const prune = () =>
    withTeacher(at('english'), async (tools, model) => {
      const recipe = RECIPES.fast;
      const [sentencesOf, random] = [mixture(await sourcesOf(recipe.shares), 2), new Random(3)];
      async function* batches() {
        for (let i = 0; i < 80; i++)
          yield batchFor(sentencesOf(i, 40), { ...tools, ...recipe }, random);
      }
      const importance = await unitImportance(
        model,
        batches(),
        tools.lexicon.rowCount,
        placement,
        random,
      );
      await save(at('pruned'), await pruned(model, importance, FAST_SHAPE));
    });

  const stages = {
    rows: async () => save(at('rows'), await addRows(at('student'), ['semcor', 'dictionary'])),
    taught: async () => save(at('taught'), await train('taught', 'rows', 'rows')),
    async english() {
      const trained = await train('english', 'taught', 'taught');
      const biases = await unrounded(trained.encoder.tensors, 'head.bias');
      for (let row = WORDNET_ROWS; row < biases.values.length; row++)
        biases.values[row] += NEW_SENSE_BIAS;
      await save(at('english'), withTensors(trained, { 'head.bias': biases }));
    },
    pruned: prune,
    recovered: async () => save(at('recovered'), await train('recovered', 'pruned', 'english')),
    fast: async () => save(at('fast'), await train('fast', 'recovered', 'english')),
  };
  return { stages, addRows };
}
