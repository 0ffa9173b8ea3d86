// node bench/accuracy/paper.js [--model DIR] [--full]
// Table 3 of Bolshina and Loukachevitch (2021) on CoarseWSD's test set. Without --full it is cut down
// to fit two cores. --model names a default model to score beside it; else one is bootstrapped.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { mean } from '../../dist/base/collections.js';
import { bootstrap, evaluate, load } from '../../dist/index.js';
import { gather } from '../../dist/learn/bootstrap/gather.js';
import {
  fitEnsemble,
  judgeWords,
  retrainingExamples,
  seedExamples,
} from '../../dist/learn/bootstrap/rounds.js';
import {
  dataPath,
  printHeader,
  printRow,
  readGold,
  scoreCell,
  withBootstrapRun,
} from './common.js';

const { values } = parseArgs({ options: { full: { type: 'boolean' }, model: { type: 'string' } } });
const smallBert = {
  encoder: 'sentence-transformers/all-MiniLM-L6-v2',
  layers: 3,
  learningRate: 2e-4,
};
const CUT_DOWN = {
  examplesPerSense: 250,
  occurrencesPerWord: 120,
  window: 0,
  eda: 3,
  elmo: { maxWords: 1_000_000 },
  members: [
    { kind: 'elmo' },
    { kind: 'bert', ...smallBert },
    { kind: 'context-gloss', ...smallBert },
  ],
};
const VARIANTS = {
  '(a) the ensemble’s labels': { discourse: false, dictionary: false },
  '(b) + dictionary': { discourse: false, dictionary: true },
  '(c) + discourse': { discourse: true, dictionary: false },
  '(d) + both': { discourse: true, dictionary: true },
};

const corpusPath = dataPath('en/corpus');
const testPath = dataPath('en/coarse/test.jsonl');
const targets = JSON.parse(readFileSync(dataPath('en/coarse/targets.json'), 'utf8'));
// The paper's words all have two senses.
if (!values.full) targets.words = targets.words.filter(({ senses }) => senses.length === 2);

const recipe = { extends: 'paper', ...(!values.full && CUT_DOWN) };
await withBootstrapRun({ targets, corpus: corpusPath, recipe }, async (run) => {
  const data = await gather(run);
  const test = await readGold(testPath, run);

  let fits = 0;
  async function fitAndScore(name, examples) {
    const ensemble = await fitEnsemble(examples, data, fits++, run);
    const verdicts = await ensemble.judge(test);
    const cell = (pick) => scoreCell(test, verdicts.map(pick), run.lexicon);
    printRow(
      name,
      ...ensemble.members.map((_, m) => cell(({ members }) => members[m])),
      cell(({ probabilities }) => probabilities),
    );
    return ensemble;
  }

  printHeader('Trained on', 'ELMo', 'BERT', 'Context-gloss', 'Ensemble');
  const first = await fitAndScore(
    'Monosemous relatives',
    data.flatMap((ofWord) => seedExamples(ofWord, run.recipe)),
  );
  const judged = await judgeWords(first, data, run);
  for (const [name, changes] of Object.entries(VARIANTS)) {
    await fitAndScore(
      name,
      judged.flatMap((word) => retrainingExamples(word, { ...run.recipe, ...changes })),
    );
  }
  await run.encoders.close();

  const model = await (values.model
    ? load(values.model)
    : bootstrap({ targets, corpus: corpusPath, output: join(run.folder.scratch, 'default') }));
  const { words } = await evaluate(model, testPath);
  await model.close();
  const average = (key) => mean(targets.words.map(({ lemma }) => words[lemma][key])).toFixed(3);
  printRow('The default recipe', '', '', '', `${average('recall')} / ${average('macroF1')}`);
});
