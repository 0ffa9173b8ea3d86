import { range, unique } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { forEachPaced } from '../base/pacing.js';
import { NO_SENSE } from '../corpus/document.js';
import { lemmaOfKey, senseNamed, standardId } from '../inventory/sense-ids.js';
import { lemmaOfNewId } from '../inventory/supplement.js';
import type { SenseClass } from '../lexicon/senses.js';
import type { Model } from '../tag/model.js';
import { fold } from '../text/tokens.js';
import type { TagFilesSettings } from './options.js';

const SENSES_SHOWN = 12;

/** Gives `sense` as the model writes its ids, and `only` as their words, so that no others are tagged. */
export async function withNamedSenses(
  model: Model,
  settings: TagFilesSettings,
): Promise<TagFilesSettings> {
  const { sense: labels, only, signal } = settings;
  if (!labels) return settings;
  const found: SenseClass[] = [];
  const ids: string[] = [];
  for (const label of labels) {
    const named = await classesNamed(label, model, only, signal);
    if (named.length === 0 && fold(label) !== NO_SENSE) throw unknownSense(label, model, only);
    found.push(...named);
    ids.push(...(named.length > 0 ? named.map(({ id }) => id!) : [NO_SENSE]));
  }
  // Any word may have a use that fits no sense.
  const lemmas = ids.includes(NO_SENSE) ? only : unique(found.map(({ lemma }) => lemma));
  return { ...settings, sense: unique(ids), only: lemmas };
}

function wordsToSearch(label: string, only?: string[]): string[] | undefined {
  const lemma = lemmaOfKey(label) ?? lemmaOfNewId(fold(label));
  return only ?? (lemma === undefined ? undefined : [lemma]);
}

async function classesNamed(
  label: string,
  model: Model,
  only?: string[],
  signal?: AbortSignal,
): Promise<SenseClass[]> {
  const words = wordsToSearch(label, only);
  const named: SenseClass[] = [];
  // Comparing every spelling of every id of a whole inventory would take seconds.
  const spellings = [fold(label), standardId(fold(label))];
  const mayBe = (id?: string | null): boolean => !!id && spellings.includes(id.toLowerCase());
  for (const { lexicon } of model.taggers) {
    const classes = words?.flatMap((word) => lexicon.candidatesOfSpan(word, word));
    const visit = (number: number): void => {
      const sense = lexicon.classAt(number);
      const isNear = words || sense.id === label || mayBe(sense.id) || mayBe(sense.synset);
      if (isNear && senseNamed(label, [sense]) === 0) named.push(sense);
    };
    await forEachPaced(classes ?? range(lexicon.classCount), visit, { signal });
  }
  return named;
}

function unknownSense(label: string, model: Model, only?: string[]): PolysemeError {
  const words = wordsToSearch(label, only) ?? [label];
  const ofWords = words.flatMap((word) => model.senses(word));
  const near = ofWords.length > 0 ? ofWords : model.words.flatMap(({ senses }) => senses);
  const ids = unique(near.map(({ id }) => id));
  const shown = ids.slice(0, SENSES_SHOWN).join(', ') + (ids.length > SENSES_SHOWN ? ', …' : '');
  const owner = ofWords.length > 0 ? `For ${words.join(', ')} it` : 'It';
  const remedy =
    ids.length > 0 ? `${owner} has: ${shown}` : '"polyseme senses WORD" lists those of a word.';
  const scope = only ? ` for ${only.join(', ')}` : '';
  return new PolysemeError(
    'UNKNOWN_SYNSET',
    `sense: the model has no sense "${label}"${scope}. ${remedy}`,
  );
}
