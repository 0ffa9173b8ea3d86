import type { Parse, Tag } from 'az';
import type { Token, Usage } from '../analyser.js';
import { joinUsage, rewriteBefore, wordOf } from '../context.js';
import { isName, lemmaOf, readingsOf, spelledLike } from './dictionary.js';
import { isNoun, nounForms, preferring, type TaggedForm } from './forms.js';
import { agrees, casesAfter, declensionOf, isAttribute, nounInflection } from './grammar.js';

/** A neighbouring word, with those of its readings that agree with the noun. */
interface Dependent {
  token: Token;
  readings: Parse[];
}

const MAX_ATTRIBUTES = 6;
const OPENING_MARK = /^[«"„“]$/;
const BETWEEN_ATTRIBUTES = /^(?:,|и|или)$/;
const TAKES_GENITIVE_SINGULAR = /^(?:дв[ае]|три|четыре|об[ае]|полтор[аы]|\d*(?<!1)[234])$/;
const NUMERAL_AT_END = /(?<![\p{L}\p{M}])(дв|об)[ае](?=\s+$)/iu;

/**
 * Makes the words around a noun agree with the one that will replace it. Gives the usage with its old
 * word still in place, and the form that should take that place.
 */
export function agreeWith(
  usage: Usage,
  tokens: Token[],
  word: string,
  lemma?: string,
): [Usage, string] {
  const forms = lemma ? nounForms(lemma) : readingsAsForms(word);
  const before = tokens.filter(({ end, key }) => end <= usage.start && !OPENING_MARK.test(key));
  const { nouns, attributes, governor } = readPhrase(wordOf(usage), before);
  if (!forms.some(({ text }) => text === word)) return [usage, word];

  for (const { tag } of byContext(nouns, governor)) {
    const fitting = forms.filter(({ inflection }) => inflection === nounInflection(tag));
    const form = preferring(fitting, ({ text }) => text === word)[0];
    if (!form) continue;
    const neighbours = [governor, tokens.find(({ start }) => start >= usage.end)];
    const predicates = tag.nomn ? predicatesAmong(neighbours, tag) : [];
    const dependents = [...attributes, ...predicates];
    return [withNumeralFor(reinflect(usage, dependents, form.tag), form.tag), form.text];
  }
  return [usage, word];
}

function readingsAsForms(text: string): TaggedForm[] {
  return readHead(text).map(({ tag }) => ({ text, inflection: nounInflection(tag), tag }));
}

/** The readings of an inflected phrase's head that its own attributes allow. */
function readHead(phrase: string): Parse[] {
  const words = phrase.split(/\s+/).map((word) => readingsOf(word));
  let nouns = words[0]!.filter(isNoun);
  for (let i = 1; i < words.length && words[i - 1]!.some(isAttribute); i++) {
    const agreeing = allowedBy(words[i - 1]!.filter(isAttribute), words[i]!.filter(isNoun));
    if (agreeing.length > 0) nouns = agreeing;
  }
  return preferring(nouns, ({ tag }) => !isName(tag));
}

/** Walks left over the attributes, each of which rules some of the noun's readings out. */
function readPhrase(
  phrase: string,
  before: Token[],
): { nouns: Parse[]; attributes: Dependent[]; governor?: Token } {
  let nouns = readHead(phrase);
  const attributes: Dependent[] = [];
  let last = before.length - 1;
  while (attributes.length < MAX_ATTRIBUTES) {
    const isJoined = attributes.length > 0 && BETWEEN_ATTRIBUTES.test(before[last]?.key ?? '');
    const token = before[isJoined ? last - 1 : last];
    if (!token || casesAfter(token.key).length > 0) break;
    // который agrees with a noun of the clause before.
    const readings = readingsOf(token.key).filter(
      (parse) => isAttribute(parse) && lemmaOf(parse) !== 'который',
    );
    const allowed = allowedBy(readings, nouns);
    if (allowed.length === 0) break;
    nouns = allowed;
    attributes.push({ token, readings });
    last -= isJoined ? 2 : 1;
  }
  return { nouns, attributes, governor: before[last] };
}

/** The readings, with those that the word before the phrase calls for first. */
function byContext(nouns: Parse[], governor?: Token): Parse[] {
  const calledFor = inflectionsAfter(governor?.key ?? '').flatMap((start) =>
    nouns.filter(({ tag }) => nounInflection(tag).startsWith(start)),
  );
  return [...calledFor, ...nouns];
}

function inflectionsAfter(key: string): string[] {
  if (casesAfter(key).length > 0) return casesAfter(key);
  if (TAKES_GENITIVE_SINGULAR.test(key)) return ['gent sing'];
  const tag = readingsOf(key)[0]?.tag;
  if (tag?.NOUN) return ['gent'];
  return tag?.tran && !tag.pssv && !tag.PRTS ? ['accs'] : ['nomn'];
}

/** Past tenses and short forms show their subject's gender. */
function predicatesAmong(tokens: (Token | undefined)[], subject: Tag): Dependent[] {
  return tokens.flatMap((token) => {
    const [reading] = token ? readingsOf(token.key) : [];
    if (!token || !reading) return [];
    const { VERB, past, PRTS, ADJS } = reading.tag;
    const isPredicate = ((VERB && past) || PRTS || ADJS) && agrees(reading.tag, subject);
    return isPredicate ? [{ token, readings: [reading] }] : [];
  });
}

function allowedBy(attributes: Parse[], nouns: Parse[]): Parse[] {
  return nouns.filter((noun) => attributes.some(({ tag }) => agrees(tag, noun.tag)));
}

function reinflect(usage: Usage, dependents: Dependent[], noun: Tag): Usage {
  let before = usage.text.slice(0, usage.start);
  let after = usage.text.slice(usage.end);
  // From the right, so that each change leaves the offsets of the rest true.
  for (const { token, readings } of dependents.toSorted((a, b) => b.token.start - a.token.start)) {
    if (readings.some(({ tag }) => agrees(tag, noun))) continue;
    const form = declensionOf(readings[0]!).find(({ tag }) => agrees(tag, noun));
    if (!form) continue;
    const written = spelledLike(usage.text.slice(token.start, token.end), form);
    const rewrite = (text: string, offset: number): string =>
      text.slice(0, token.start - offset) + written + text.slice(token.end - offset);
    if (token.start < usage.start) before = rewrite(before, 0);
    else after = rewrite(after, usage.end);
  }
  return joinUsage(before, wordOf(usage), after);
}

/** два and оба show the gender of a noun whose case they do not share. */
function withNumeralFor(usage: Usage, noun: Tag): Usage {
  const ending = noun.femn ? 'е' : 'а';
  const inflect = (numeral: string, stem: string): string =>
    stem + (numeral === numeral.toUpperCase() ? ending.toUpperCase() : ending);
  return rewriteBefore(usage, (text) => text.replace(NUMERAL_AT_END, inflect));
}
