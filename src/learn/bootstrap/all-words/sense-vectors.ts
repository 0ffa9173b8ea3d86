// A sense's vector, from all that the inventory says of it.
import { chunks, range } from '../../../base/collections.js';
import { pace, turnIsSpent } from '../../../base/pacing.js';
import { dot } from '../../../base/vectors.js';
import type { Synset } from '../../../inventory/inventory.js';
import { SHARED_ROWS } from '../../../lexicon/lexicon.js';
import { type HeadTensors, headRow, zeroHead } from '../../../model/head.js';
import { allOf, foundIn } from '../../../tag/questions.js';
import type { Usage } from '../../../text/analyser.js';
import { definitionOf } from '../../definition.js';
import { levelBorrowed, type SenseDescription, senseRows } from '../../sense-rows.js';
import type { SenseSpace } from '../../sense-space.js';
import type { AllWordsRun } from './run.js';
import { type Trust, Uses } from './uses.js';

const WORDS_AT_ONCE = 1000;
const MOST_EXAMPLES = 4;
const EXAMPLES: Trust = { weight: 0.15, doubt: 1 };

export interface SenseVectors {
  head: HeadTensors;
  /** By class: what its definition scores against its word on its own. 0 for a word with one sense. */
  likeWord: Float32Array;
}

export async function senseVectors(space: SenseSpace, run: AllWordsRun): Promise<SenseVectors> {
  const { lexicon, watch } = run;
  const head = zeroHead(lexicon.classCount, space.encoder.config.hidden);
  const vectors = { head, likeWord: new Float32Array(lexicon.classCount) };
  for (const [row, { vector, bias }] of (await space.ofRows(range(SHARED_ROWS))).entries()) {
    headRow(head, row).set(vector);
    head['head.bias'].values[row] = bias;
  }

  const examples = new ExampleUses(space, run);
  const total = lexicon.wordCount;
  for (const words of chunks(range(total), WORDS_AT_ONCE)) {
    await addWords(words, vectors, examples, space, run);
    watch.onProgress?.({ stage: 'Encoding senses', done: words.at(-1)! + 1, total, unit: 'words' });
  }
  return vectors;
}

async function addWords(
  words: readonly number[],
  { head, likeWord }: SenseVectors,
  examples: ExampleUses,
  space: SenseSpace,
  { lexicon, inventory, synsetOfClass, watch: { signal } }: AllWordsRun,
): Promise<void> {
  const synsets: Synset[] = [];
  const descriptions: SenseDescription[] = [];
  for (const word of words) {
    const [classes, lemma] = [lexicon.classesOf(word), lexicon.lemmaOf(word)];
    for (const senseClass of classes) {
      const synset = inventory.synset(synsetOfClass[senseClass]!)!;
      const wordnetIds = synset.wordnetId ? [synset.wordnetId] : [];
      // Half of a wordnet's words have one sense, and a link is enough to tell that from no word.
      const isDefined = classes.length > 1 || !synset.wordnetId;
      if (isDefined) synsets.push(synset);
      const definitions = isDefined ? [definitionOf(lemma, synset, inventory, space.wordNet)] : [];
      descriptions.push({ definitions, wordnetIds });
    }
    if (turnIsSpent()) await pace(signal);
  }
  const ambiguous = words.filter((word) => lexicon.classesOf(word).length > 1);
  const lemmas = ambiguous.map((word) => lexicon.lemmaOf(word));
  const [rows, alone] = await Promise.all([
    senseRows(descriptions, space, { signal }),
    space.ofUsages(
      lemmas.map((text) => ({ text, start: 0, end: text.length })),
      { signal },
    ),
    examples.encode(synsets),
  ]);

  const vectorOfWord = new Map(ambiguous.map((word, i) => [word, alone[i]!]));
  for (const word of words) {
    const classes = lexicon.classesOf(word);
    const [ofWord, lemma] = [rows.splice(0, classes.length), vectorOfWord.get(word)];
    if (ofWord.some(({ unborrowed }) => !unborrowed)) levelBorrowed(ofWord);
    for (const [i, senseClass] of classes.entries()) {
      const { vector, unborrowed = vector } = ofWord[i]!;
      if (lemma) likeWord[senseClass] = dot(unborrowed, lemma);
      examples.pull(vector, [synsetOfClass[senseClass]!], EXAMPLES);
      headRow(head, senseClass).set(vector);
    }
    if (turnIsSpent()) await pace(signal);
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
