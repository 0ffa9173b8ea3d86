import { argmax } from '../../base/collections.js';
import { pace, turnIsSpent } from '../../base/pacing.js';
import { addScaled, normaliseParts } from '../../base/vectors.js';
import { inStage } from '../../base/watch.js';
import type { AnyEncoder } from '../../encoders/checkpoint.js';
import { batchOf } from '../../engine/batch.js';
import { Network } from '../../engine/network.js';
import type { Synset } from '../../inventory/inventory.js';
import { SenseTable } from '../../lexicon/sense-table.js';
import { NO_PHRASE } from '../../lexicon/wordnet-lexicon.js';
import { runInChunks } from '../../model/classifier.js';
import type { Usage } from '../../text/analyser.js';
import { type Head, rowOf, zeroHead } from '../bootstrap/members/heads.js';
import type { Course, Example } from './course.js';

/** What a cosine of 1 scores. native/runtime/definitions.cpp has the same. */
const SENSE_VECTOR_LENGTH = 20;
const MAX_DEFINITION_CHARS = 200;
// Beside the definition's 1.
const EXAMPLES_WEIGHT = 0.5;
const NEIGHBOURS_WEIGHT = 0.4;

/** By row: a line that says what the sense is, with all of it as the target. */
export async function definitionsOf({ glossary, lexicon, watch }: Course): Promise<Usage[]> {
  // A sense with no synset is one of the user's own, and its label stands for a definition.
  const listed = lexicon instanceof SenseTable ? lexicon.classes : [];
  const classOfRow = new Map(listed.map((sense) => [sense.row, sense]));
  const define = ({ pos, lemmas, gloss, hypernyms: [parent] }: Synset): string => {
    const kind = parent && glossary.synset(parent)?.lemmas[0];
    return `${pos.toLowerCase()} ${lemmas.slice(0, 3).join(', ')}${kind ? ` (${kind})` : ''}: ${gloss}`;
  };
  const definitions: Usage[] = [];
  for (const [row, id] of glossary.synsetIds.entries()) {
    const synset = id && glossary.synset(id);
    const sense = classOfRow.get(row);
    const background =
      lexicon.proposes && row === NO_PHRASE
        ? 'words that form no set phrase'
        : 'a name or a grammatical word';
    const label = sense?.id ? `${sense.lemma}: ${sense.id}` : background;
    const text = (synset ? define(synset) : label).slice(0, MAX_DEFINITION_CHARS);
    definitions.push({ text, start: 0, end: text.length });
    if (turnIsSpent()) await pace(watch.signal);
  }
  return definitions;
}

/** Each usage's vector, projected to `rank` if that is not 0. */
export async function encode(
  encoder: AnyEncoder,
  rank: number,
  usages: readonly Usage[],
  { workshop, watch }: Course,
): Promise<Float32Array[]> {
  const network = await Network.open(
    { encoder: encoder.config, rank, tensors: encoder.tensors },
    workshop.inference,
  );
  const read = (values: Float32Array, chunk: Usage[]): Float32Array[] => {
    const width = values.length / chunk.length;
    return chunk.map((_, i) => values.subarray(i * width, (i + 1) * width));
  };
  try {
    return await runInChunks(
      network,
      usages,
      (chunk) => batchOf(encoder, chunk),
      read,
      inStage(watch, 'Encoding senses'),
    );
  } finally {
    await network.close();
  }
}

/** A head whose rows point as these vectors do. */
export function headOf(vectors: readonly Float32Array[]): Head {
  const head = zeroHead(vectors.length, vectors[0]!.length);
  for (const [row, vector] of vectors.entries())
    addScaled(rowOf(head, row), normaliseParts(vector, 1), SENSE_VECTOR_LENGTH);
  return head;
}

/** By row: the vector of a sense's definition, drawn towards those of its examples and graph neighbours. */
export async function senseVectors(
  encoder: AnyEncoder,
  rank: number,
  definitions: readonly Usage[],
  examples: readonly Example[],
  course: Course,
): Promise<Float32Array[]> {
  const { glossary, lexicon, watch } = course;
  const encoded = await encode(
    encoder,
    rank,
    [...definitions, ...examples.map(({ text, start, end }) => ({ text, start, end }))],
    course,
  );
  for (const vector of encoded) normaliseParts(vector, 1);
  const examplesOfRow = definitions.map((): Float32Array[] => []);
  for (const [i, { candidates, label }] of examples.entries())
    examplesOfRow[lexicon.rowOf(candidates[argmax(label)]!)]!.push(
      encoded[definitions.length + i]!,
    );

  const rowOfSynset = new Map(glossary.synsetIds.map((id, row) => [id, row]));
  const vectors: Float32Array[] = [];
  for (const [row, id] of glossary.synsetIds.entries()) {
    const synset = id ? glossary.synset(id) : undefined;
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
