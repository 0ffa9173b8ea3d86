// How a regular suffix is spelled. Where spelling alone cannot tell, both ways are given, the likelier first.

const CONSONANT_Y = /(?:[^aeiou]|qu)y$/;
// Names and compounds: `Kennedys`, `standbys`.
const MAY_KEEP_Y = /^\p{Lu}|...by$/u;
// As in `monarch`, `stomach`, `epoch` and `tech`.
const HARD_CH = /(?:(?:[inx]|lig|tr|hier)arch|stomach|eunuch|(?<!e)ech|(?<!o)och|ych)$/;
const VOWEL_CH = /(?<![aeiou])[aiu]ch$/;
const SHORT_VOWEL_AND_CONSONANT = /(?:^|[^aeiou]|qu)[aeiou][bdfgklmnprstvz]$/i;
const ONE_SYLLABLE = /(?:^|-)y?(?:qu|[^aeiouy-])*[aeiou].$/i;
// These endings are seldom stressed, so their consonant stays single: `opened`, `offered`.
const UNSTRESSED_ENDING = /[eo][nr]$/;

export function withS(word: string): string[] {
  const plain = `${word}s`;
  const ies = `${word.slice(0, -1)}ies`;
  if (CONSONANT_Y.test(word)) return MAY_KEEP_Y.test(word) ? [ies, plain] : [ies];
  if (HARD_CH.test(word)) return [plain];
  if (VOWEL_CH.test(word)) return [`${word}es`, plain];
  if (word.endsWith('z') && doublesConsonant(word)) return [`${word}zes`];
  return /(?:[sxz]|[cs]h)$/.test(word) ? [`${word}es`] : [plain];
}

/** Adds -ed, -ing, -er or -est. */
export function withVowelSuffix(word: string, suffix: string): string[] {
  return (suffix === 'ing' ? stemsBeforeIng(word) : stemsBeforeE(word)).map(
    (stem) => stem + suffix,
  );
}

/** Whether a word is sure to: it has one syllable, like `hop`. */
export function doublesConsonant(word: string): boolean {
  return SHORT_VOWEL_AND_CONSONANT.test(word) && ONE_SYLLABLE.test(word);
}

function stemsBeforeE(word: string): string[] {
  if (CONSONANT_Y.test(word)) return [`${word.slice(0, -1)}i`];
  return word.endsWith('e') ? [word.slice(0, -1)] : consonantStems(word);
}

function stemsBeforeIng(word: string): string[] {
  if (!word.endsWith('e')) return consonantStems(word);
  const dropped = word.slice(0, -1);
  if (word.endsWith('ie')) return [`${word.slice(0, -2)}y`];
  // Without their e, `dyeing` and `singeing` would be forms of other verbs.
  if (/(?:[eo]e|^[bd]y?e|^sw?inge)$/.test(word)) return [word];
  if (word.endsWith('ye')) return [word, dropped];
  return /(?:ue|inge|^age|route)$/.test(word) ? [dropped, word] : [dropped];
}

/** A stressed last syllable doubles its consonant. `hoped` is no form of `hop`, but `labeled` is one of `label`. */
function consonantStems(word: string): string[] {
  if (/[aeiou].*[ai]c$/.test(word)) return [`${word}k`];
  if (!SHORT_VOWEL_AND_CONSONANT.test(word)) return [word];
  const doubled = word + word.at(-1);
  if (doublesConsonant(word)) return word.endsWith('s') ? [doubled, word] : [doubled];
  if (UNSTRESSED_ENDING.test(word)) return [word];
  return /(?:[bg]|am|hop)$/.test(word) ? [doubled, word] : [word, doubled];
}
