// Gives each line of the supplement that a model lacks a row, from its examples. The encoder stays as it is.
import { getOrCreate, mean } from '../../dist/base/collections.js';
import { softmax } from '../../dist/base/probabilities.js';
import { addScaled, normaliseParts } from '../../dist/base/vectors.js';
import { withTensors } from '../../dist/learn/student.js';
import { WORDNET_ROWS } from '../../dist/lexicon/english.js';
import { headRow, zeroHead } from '../../dist/model/head.js';
import { examplesOf } from './examples.mjs';

const NO_VIEWS = { titles: 0, capitals: 0, lowerCase: 0, queries: 0 };
// About the length of WordNet's rows.
const ROW_LENGTH = 20;
export const ROW_FIT = { epochs: 12, rate: 4, biasRate: 0.5, hypernym: 0.5, margin: 3 };

/** `sentences` have the supplement's examples, and the same words in WordNet's senses. */
export async function withSupplementRows(model, supplement, sentences, tools, random) {
  const { teacher, lexicon, rowOfSynset } = tools;
  const known = teacher.head['head.bias'].shape[0];
  const head = zeroHead(lexicon.rowCount, teacher.rank);
  for (const name of Object.keys(head)) head[name].values.set(teacher.head[name].values);
  teacher.head = head;

  const isNew = (senseClass) => lexicon.rowOf(senseClass) >= known;
  const hasRival = ({ text, marks, illustrates }) =>
    lexicon
      .find(text, lexicon.segmenter.tokens(text))
      .some(
        ({ start, candidates }) =>
          candidates.some(isNew) &&
          (marks.some((mark) => mark.start === start) ||
            candidates.some((i) => lexicon.classAt(i).synset === illustrates)),
      );
  const examples = (
    await examplesOf(sentences.filter(hasRival), { ...tools, views: NO_VIEWS }, random)
  )
    .filter(({ candidates, isMarked }) => isMarked && candidates.some(isNew))
    .map(({ vector, label, candidates }) => ({
      vector,
      label,
      rows: candidates.map((i) => lexicon.rowOf(i)),
    }));

  const uses = new Map();
  for (const example of examples)
    for (const [i, row] of example.rows.entries())
      if (example.label[i] > 0.5) getOrCreate(uses, row, () => []).push(example);
  for (let row = known; row < lexicon.rowCount; row++) {
    const { id, hypernyms } = supplement[row - WORDNET_ROWS];
    if (!uses.has(row)) throw new Error(`${id}: none of its examples has its word.`);
    start(row, uses.get(row), rowOfSynset.get(hypernyms[0]), known, teacher);
  }
  for (let epoch = 0; epoch < ROW_FIT.epochs; epoch++)
    for (const example of random.shuffled(examples))
      step(example, 1 - epoch / ROW_FIT.epochs, known, teacher);

  const manifest = {
    ...model.manifest,
    supplement: { senses: supplement.length, last: supplement.at(-1).id },
  };
  return withTensors({ ...model, manifest }, head);
}

/** Between its examples and its hypernym, and a little ahead of its rivals on those examples. */
function start(row, examples, hypernym, known, teacher) {
  const direction = normaliseParts(headRow(teacher.head, hypernym).slice(), 1);
  for (let i = 0; i < direction.length; i++) direction[i] *= ROW_FIT.hypernym;
  for (const { vector } of examples) addScaled(direction, vector, 1 / examples.length);
  addScaled(headRow(teacher.head, row), normaliseParts(direction, 1), ROW_LENGTH);
  const leads = examples.map(({ vector, rows }) => {
    const rivals = rows
      .filter((other) => other < known)
      .map((other) => teacher.score(vector, other));
    return teacher.score(vector, row) - Math.max(...rivals);
  });
  teacher.head['head.bias'].values[row] = ROW_FIT.margin - mean(leads);
}

function step({ vector, label, rows }, share, known, teacher) {
  const probabilities = softmax(rows.map((row) => teacher.score(vector, row)));
  for (const [i, row] of rows.entries()) {
    if (row < known) continue;
    const error = share * (label[i] - probabilities[i]);
    addScaled(headRow(teacher.head, row), vector, ROW_FIT.rate * error);
    teacher.head['head.bias'].values[row] += ROW_FIT.biasRate * error;
  }
}
