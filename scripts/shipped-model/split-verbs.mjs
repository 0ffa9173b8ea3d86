// Rough labels for verbs with a particle further on, where no mark says whether the two are a phrase.

const PRONOUN = 'it|them|him|her|me|us|you|this|that|things|everything|something|\\w+sel(?:f|ves)';
const DETERMINER = 'the|an?|his|her|my|your|their|our|its|this|these|those|some|all';
const LINK =
  'of|in|on|at|to|for|with|from|by|into|as|and|or|but|that|which|who|when|while|after|before|so|because|if|is|was|are|were';
const NOUN_PHRASE = `(?:${DETERMINER})(?: (?!(?:${LINK})\\b)[a-z]+){1,2}`;
const PHRASE_ENDS = `(?=[.,;:!?]|$| (?:${LINK})\\b)`;
const ADVERB = 'up|down|out|off|away|back|aside|apart|together';

const OBJECT = new RegExp(`^ (?:${PRONOUN}|${NOUN_PHRASE}) $`, 'i');
const PRONOUN_ALONE = new RegExp(`^ (?:${PRONOUN}) $`, 'i');
const OPENS_CLAUSE = new RegExp(`\\b(?:${LINK})\\b`, 'i');
const NOTHING_FOLLOWS = new RegExp(`^${PHRASE_ENDS}`);
const IS_ADVERB = new RegExp(`^(?:${ADVERB})$`, 'i');
const JOINED = new RegExp(`\\b([A-Za-z]+) (${ADVERB}) (${NOUN_PHRASE})${PHRASE_ENDS}`, 'g');

/** True or false where the words around leave little doubt. */
export function looksSplit(text, [verb, particle]) {
  const between = text.slice(verb.end, particle.start);
  const isAdverb = IS_ADVERB.test(text.slice(particle.start, particle.end));
  const after = text.slice(particle.end);
  if (!NOTHING_FOLLOWS.test(after) && !isAdverb) return false;
  if (/^ (?:to \d|of\b)/.test(after)) return PRONOUN_ALONE.test(between) ? undefined : false;
  if (OBJECT.test(between) && NOTHING_FOLLOWS.test(after)) return true;
  return OPENS_CLAUSE.test(between) ? false : undefined;
}

/** `turned down the offer` becomes `turned the offer down`, or `turned it down`. */
export function* withParticleMoved(text, lexicon, random) {
  for (const { 0: whole, 1: verb, 2: particle, 3: object, index } of text.matchAll(JOINED)) {
    const [sense] = lexicon.candidatesOfParts([verb, particle]);
    if (sense === undefined) continue;
    const moved =
      random.next() < 0.7 ? object : random.pick(['it', 'them', 'him', 'her', 'you', 'me']);
    yield {
      text: `${text.slice(0, index)}${verb} ${moved} ${particle}${text.slice(index + whole.length)}`,
      marks: [{ start: index, end: index + verb.length, lemma: lexicon.classAt(sense).lemma }],
    };
  }
}
