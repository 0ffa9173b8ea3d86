import { type Inventory, synsetsOf } from '../inventory/inventory.js';
import { glossOf, otherNames, type TargetSense, type TargetWord } from '../inventory/targets.js';
import type { Analyser, Usage } from '../text/analyser.js';
import { joinUsage, usageInSentence } from '../text/context.js';
import type { ExampleSource, SenseExample } from './example.js';
import { Substituter } from './substitution.js';

const LINKS_OF_EACH_KIND = { listed: 15, background: 4 };
const MAX_GLOSS_CHARS = 500;

/** A sense in a line of text: its other names and its gloss, or else whatever the user gave. */
export function describe(word: TargetWord, sense: TargetSense): string {
  const synonyms = sense.synsets.flatMap((synset) => otherNames(word, synset));
  const parts = [...synonyms, ...sense.relatives, glossOf(sense)].filter(Boolean);
  return (parts.join(', ') || sense.examples.join(' ') || word.lemma).slice(0, MAX_GLOSS_CHARS);
}

/** Examples that need no corpus. Every sense gets at least one. */
export function dictionaryExamples(
  word: TargetWord,
  sense: TargetSense,
  inventory: Inventory,
  analyser: Analyser,
): SenseExample[] {
  const defined = (source: ExampleSource, text: string): SenseExample => ({
    ...joinUsage('', word.lemma, text),
    source,
  });
  const description = describe(word, sense);
  const definitions = [defined('definition', `: ${description}`)];
  if (glossOf(sense))
    definitions.push(defined('definition', ` (${glossOf(sense).slice(0, MAX_GLOSS_CHARS)})`));

  const limit = sense.id === null ? LINKS_OF_EACH_KIND.background : LINKS_OF_EACH_KIND.listed;
  const links = sense.synsets.flatMap(({ hypernyms, hyponyms, related }) =>
    [hypernyms, hyponyms, related].flatMap((ids) => ids.slice(0, limit)),
  );
  const neighbours = synsetsOf(inventory, links)
    .map((synset) => [...otherNames(word, synset), synset.gloss].filter(Boolean).join(', '))
    .filter(Boolean)
    .map((text) => defined('neighbour', `: ${text}`));

  const examples = exampleUsages(word, sense, analyser).map(
    (usage): SenseExample => ({ ...usage, source: 'example' }),
  );
  return [...definitions, ...neighbours, ...examples];
}

/** A synset's example may use any of its words. One that uses none is read as a definition is. */
function exampleUsages(word: TargetWord, sense: TargetSense, analyser: Analyser): Usage[] {
  const sentences = [...sense.examples, ...sense.synsets.flatMap((synset) => synset.examples)];
  if (sentences.length === 0) return [];
  const substituter = new Substituter(word.lemma, sense.pos, analyser);
  const ownForms = substituter.matcherOf([word.lemma, ...word.forms]);
  const synonyms = substituter.matcherOf([
    ...sense.synsets.flatMap((synset) => synset.lemmas),
    ...sense.relatives,
  ]);
  return sentences.map((sentence) => {
    const tokens = analyser.tokens(sentence);
    const [own] = ownForms.find(tokens);
    if (own) return usageInSentence(sentence, own);
    const [synonym] = synonyms.find(tokens);
    return synonym
      ? substituter.replace(sentence, synonym)
      : joinUsage('', word.lemma, `: ${sentence.slice(0, MAX_GLOSS_CHARS)}`);
  });
}
