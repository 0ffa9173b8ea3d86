import { unique } from '../../base/collections.js';
import type { TargetWord } from '../../inventory/targets.js';
import type { Lexicon } from '../../lexicon/lexicon.js';
import { nearby, withPassages } from '../../text/context.js';
import type { Example } from '../example.js';
import { isNoSense, type LabelledDocument, labelledExamples } from '../labels.js';
import type { SenseRun } from '../run.js';
import { otherSense } from './background.js';

/** With the sentences around each, which a member may read. */
export async function examplesOf(
  documents: readonly LabelledDocument[],
  run: SenseRun,
): Promise<Example[]> {
  // A sense in the user's own words is taken for a noun's, so a label's part of speech is no guide.
  const withoutPos = documents.map(({ spans, ...document }) => ({
    ...document,
    spans: spans.map(({ pos, ...span }) => span),
  }));
  return (await labelledExamples(withoutPos, run)).flatMap((examples, i) => {
    const spans = examples.map(({ span }) => span);
    // Both are in the order of the text.
    return [...withPassages(documents[i]!.text, spans, run.analyser)].map(([, passage], j) => ({
      ...examples[j]!,
      ...nearby(passage),
    }));
  });
}

/** Gives a last background sense to each word that has uses labelled as none of its senses. */
export function addOtherUses(
  words: TargetWord[],
  documents: readonly LabelledDocument[],
  lexicon: Lexicon,
): void {
  const needing = documents.flatMap(({ text, spans }) =>
    spans
      .filter(({ gold }) => gold.some(isNoSense))
      .flatMap(({ start, end, lemma }) => lexicon.candidatesOfSpan(text.slice(start, end), lemma))
      .map((senseClass) => lexicon.classAt(senseClass).word),
  );
  for (const word of unique(needing).map((i) => words[i]!)) word.senses.push(otherSense(word));
}

export function warnOfUnknownForms(
  documents: readonly LabelledDocument[],
  { lexicon, watch }: SenseRun,
): void {
  for (const { place, text, spans } of documents) {
    for (const { start, end, lemma, gold } of spans) {
      const form = text.slice(start, end);
      if (gold.length === 0 || lexicon.candidatesOfForm(form).length > 0) continue;
      if (lexicon.candidatesOfSpan(form, lemma).length === 0) continue;
      watch.onWarning?.(
        `${place}: the model will not find "${form}", which it does not know as a form of ${lemma}. Give the sense its "pos" in the targets, or the word its "forms".`,
      );
      return;
    }
  }
}
