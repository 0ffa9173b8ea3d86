// A sense's vector, from all that the inventory says of it.
import { chunks, range, unique } from '../../../base/collections.js';
import { pace, turnIsSpent } from '../../../base/pacing.js';
import { addScaled, dot, normaliseParts } from '../../../base/vectors.js';
import type { Synset } from '../../../inventory/inventory.js';
import { SHARED_ROWS } from '../../../lexicon/lexicon.js';
import { type HeadTensors, headRow, zeroHead } from '../../../model/head.js';
import { allOf, foundIn } from '../../../tag/questions.js';
import type { Usage } from '../../../text/analyser.js';
import { SENSE_VECTOR_LENGTH } from '../../definition.js';
import type { SenseSpace } from '../../sense-space.js';
import { definitionOf } from './describe.js';
import type { AllWordsRun } from './run.js';
import { type Trust, Uses } from './uses.js';

const WORDS_AT_ONCE = 1000;
const MOST_EXAMPLES = 4;
const EXAMPLES: Trust = { weight: 0.3, doubt: 1 };
// Of a linked sense's vector, this much is the English model's.
const LINK_SHARE = 0.56;

export interface SenseVectors {
  head: HeadTensors;
  /** By class: what its definition scores against its word on its own. 0 for a word with one sense. */
  likeWord: Float32Array;
}

interface ClassOfSense {
  number: number;
  lemma: string;
  synset: Synset;
  hasRivals: boolean;
}

export async function senseVectors(space: SenseSpace, run: AllWordsRun): Promise<SenseVectors> {
  const { lexicon, inventory, synsetOfClass, watch } = run;
  const head = zeroHead(lexicon.classCount, space.encoder.config.hidden);
  const vectors = { head, likeWord: new Float32Array(lexicon.classCount) };
  for (const [row, { vector, bias }] of (await space.ofRows(range(SHARED_ROWS))).entries()) {
    headRow(head, row).set(vector);
    head['head.bias'].values[row] = bias;
  }

  const examples = new ExampleUses(space, run);
  const sensesOf = (word: number): ClassOfSense[] =>
    lexicon.classesOf(word).map((number, _, all) => ({
      number,
      lemma: run.words[word]!.lemma,
      synset: inventory.synset(synsetOfClass[number]!)!,
      hasRivals: all.length > 1,
    }));
  const total = lexicon.classCount - SHARED_ROWS;
  let done = 0;
  for (const words of chunks(range(lexicon.wordCount), WORDS_AT_ONCE)) {
    const senses = words.flatMap(sensesOf);
    await addDefinitions(senses, vectors, examples, space, run);
    await addLinks(senses, head, space);
    done += senses.length;
    watch.onProgress?.({ stage: 'Encoding senses', done, total, unit: 'senses' });
    await pace(watch.signal);
  }
  return vectors;
}

/** Half of a wordnet's words have one sense, and a link is enough to tell that from no word. */
function needsDefinition({ synset, hasRivals }: ClassOfSense): boolean {
  return hasRivals || !synset.wordnetId;
}

async function addDefinitions(
  all: readonly ClassOfSense[],
  { head, likeWord }: SenseVectors,
  examples: ExampleUses,
  space: SenseSpace,
  { inventory, watch: { signal } }: AllWordsRun,
): Promise<void> {
  const senses = all.filter(needsDefinition);
  const lemmas = unique(senses.filter(({ hasRivals }) => hasRivals).map(({ lemma }) => lemma));
  const [definitions, alone] = await Promise.all([
    space.ofDefinitions(
      senses.map(({ lemma, synset }) => definitionOf(lemma, synset, inventory, space.wordNet)),
      { signal },
    ),
    space.ofUsages(
      lemmas.map((text) => ({ text, start: 0, end: text.length })),
      { signal },
    ),
    examples.encode(senses.map(({ synset }) => synset)),
  ]);
  const vectorOfLemma = new Map(lemmas.map((lemma, i) => [lemma, alone[i]!]));
  for (const [i, { number, lemma, synset }] of senses.entries()) {
    const [vector, word] = [definitions[i]!, vectorOfLemma.get(lemma)];
    if (word) likeWord[number] = SENSE_VECTOR_LENGTH * dot(vector, word);
    examples.pull(vector, [synset.id], EXAMPLES);
    const share = synset.wordnetId ? 1 - LINK_SHARE : 1;
    addScaled(headRow(head, number), normaliseParts(vector, 1), share * SENSE_VECTOR_LENGTH);
    if (turnIsSpent()) await pace(signal);
  }
}

async function addLinks(
  all: readonly ClassOfSense[],
  head: HeadTensors,
  space: SenseSpace,
): Promise<void> {
  const senses = all.filter(({ synset }) => synset.wordnetId);
  const links = await space.ofSynsets(senses.map(({ synset }) => synset.wordnetId!));
  for (const [i, sense] of senses.entries()) {
    const share = needsDefinition(sense) ? LINK_SHARE : 1;
    addScaled(headRow(head, sense.number), links[i]!.vector, share);
  }
}

/** By synset. An example counts where the lexicon finds one of the synset's words in it. */
class ExampleUses extends Uses<string> {
  private readonly seen = new Set<string>();

  constructor(
    private readonly space: SenseSpace,
    private readonly run: AllWordsRun,
  ) {
    super();
  }

  async encode(synsets: readonly Synset[]): Promise<void> {
    const { synsetOfClass, watch } = this.run;
    const usages: (Usage & { id: string })[] = [];
    for (const { id, examples } of synsets) {
      if (examples.length === 0 || this.seen.has(id)) continue;
      this.seen.add(id);
      for (const example of examples.slice(0, MOST_EXAMPLES)) {
        const found = await allOf(foundIn(example, this.run), watch.signal);
        const use = found.find(({ candidates }) => candidates.some((i) => synsetOfClass[i] === id));
        if (use) usages.push({ text: use.text, start: use.start, end: use.end, id });
      }
    }
    const vectors = await this.space.ofUsages(usages, { signal: watch.signal });
    for (const [i, { id }] of usages.entries()) this.add(id, vectors[i]!);
  }
}
