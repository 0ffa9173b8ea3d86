import { pace, turnIsSpent } from '../../base/pacing.js';
import { addScaled, normaliseParts } from '../../base/vectors.js';
import { inStage } from '../../base/watch.js';
import { batchOf } from '../../encoders/batching.js';
import type { Batch } from '../../engine/batch.js';
import { NAME_GLOSS } from '../../lexicon/lexicon.js';
import type { SenseClass } from '../../lexicon/senses.js';
import { runInChunks } from '../../model/classifier.js';
import { type HeadTensors, headRow, zeroHead } from '../../model/head.js';
import type { Usage } from '../../text/analyser.js';
import { SENSE_VECTOR_LENGTH } from '../definition.js';
import { classOf, type Example } from '../example.js';
import { vectorsOf } from '../features.js';
import type { Run } from '../run.js';
import { type Student, withNetwork } from '../student.js';
import type { SupervisedRun } from './supervised-run.js';

const MAX_DEFINITION_CHARS = 200;
// Beside the definition's 1.
const EXAMPLES_WEIGHT = 0.5;
const NEIGHBOURS_WEIGHT = 0.4;

/** By row: a line that says what the sense is, with all of it as the target. */
export async function definitionsOf({
  rows,
  synset,
  lexicon,
  watch,
}: SupervisedRun): Promise<Usage[]> {
  const define = ({ number, id, lemma, synset: synsetId }: SenseClass): string => {
    if (id === null) return lexicon.details(number).gloss || NAME_GLOSS;
    const found = synsetId && synset(synsetId);
    // A sense with no synset is one of the user's own, and its label stands for a definition.
    if (!found) return `${lemma}: ${id}`;
    const {
      pos,
      lemmas,
      gloss,
      hypernyms: [parent],
    } = found;
    const kind = parent && synset(parent)?.lemmas[0];
    return `${pos.toLowerCase()} ${lemmas.slice(0, 3).join(', ')}${kind ? ` (${kind})` : ''}: ${gloss}`;
  };
  const definitions: Usage[] = [];
  for (const sense of rows) {
    const text = define(sense).slice(0, MAX_DEFINITION_CHARS);
    definitions.push({ text, start: 0, end: text.length });
    if (turnIsSpent()) await pace(watch.signal);
  }
  return definitions;
}

/** Each usage's vector, projected to `rank` if that is not 0. */
export function encode(
  { encoder, rank }: Pick<Student, 'encoder' | 'rank'>,
  usages: readonly Usage[],
  { inference, watch }: Run,
): Promise<Float32Array[]> {
  const toBatch = (chunk: Usage[]): Promise<Batch> => batchOf(encoder, chunk);
  return withNetwork(
    { encoder: encoder.config, rank, tensors: encoder.tensors },
    inference,
    (network) =>
      runInChunks(network, usages, toBatch, vectorsOf, inStage(watch, 'Encoding senses')),
  );
}

/** A head whose rows point as these vectors do. */
export function headOf(vectors: readonly Float32Array[]): HeadTensors {
  const head = zeroHead(vectors.length, vectors[0]!.length);
  for (const [row, vector] of vectors.entries())
    addScaled(headRow(head, row), normaliseParts(vector, 1), SENSE_VECTOR_LENGTH);
  return head;
}

/** By row: the vector of a sense's definition, drawn towards those of its examples and graph neighbours. */
export async function senseVectors(
  student: Student,
  definitions: readonly Usage[],
  examples: readonly Example[],
  run: SupervisedRun,
): Promise<Float32Array[]> {
  const { rows, lexicon, watch } = run;
  const encoded = await encode(
    student,
    [...definitions, ...examples.map(({ text, start, end }) => ({ text, start, end }))],
    run,
  );
  for (const vector of encoded) normaliseParts(vector, 1);
  const examplesOfRow = definitions.map((): Float32Array[] => []);
  for (const [i, example] of examples.entries())
    examplesOfRow[lexicon.rowOf(classOf(example))]!.push(encoded[definitions.length + i]!);

  const rowOfSynset = new Map(rows.map(({ synset, row }) => [synset, row]));
  const vectors: Float32Array[] = [];
  for (const { row, synset: id } of rows) {
    const synset = id ? run.synset(id) : undefined;
    const links = synset ? [...synset.hypernyms, ...synset.hyponyms, ...synset.related] : [];
    const neighbours = links.flatMap((link) =>
      rowOfSynset.has(link) ? [encoded[rowOfSynset.get(link)!]!] : [],
    );
    const vector = encoded[row]!.slice();
    for (const example of examplesOfRow[row]!)
      addScaled(vector, example, EXAMPLES_WEIGHT / examplesOfRow[row]!.length);
    for (const neighbour of neighbours)
      addScaled(vector, neighbour, NEIGHBOURS_WEIGHT / neighbours.length);
    vectors.push(vector);
    if (turnIsSpent()) await pace(watch.signal);
  }
  return vectors;
}
