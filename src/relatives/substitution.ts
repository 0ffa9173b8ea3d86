import type { Analyser, Form, Pos, Usage } from '../text/analyser.js';
import { usageInSentence } from '../text/context.js';
import { type Match, Matcher } from '../text/matcher.js';

/** Puts a target word in another word's place, inflected as that word was. */
export class Substituter {
  private readonly forms: Form[];

  constructor(
    private readonly lemma: string,
    private readonly pos: Pos,
    private readonly analyser: Analyser,
  ) {
    this.forms = analyser.forms(lemma, pos);
  }

  /** Finds any form of these lemmas. A match's values are the inflections that it can be. */
  matcherOf(lemmas: readonly string[]): Matcher<string> {
    const matcher = new Matcher<string>(this.analyser);
    for (const lemma of lemmas) {
      for (const { text, inflection } of this.analyser.forms(lemma, this.pos))
        matcher.add(text, inflection);
    }
    return matcher;
  }

  replace(sentence: string, match: Match<string>): Usage {
    const fitting = match.values.map((inflection) =>
      this.forms.find((form) => form.inflection === inflection),
    );
    const form = fitting.find(Boolean) ?? this.forms[0]!;
    return this.analyser.substitute(usageInSentence(sentence, match), form.text, this.lemma);
  }
}
