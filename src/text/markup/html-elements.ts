// HTML's elements, by what they do to the text in and around them.
import { wordSet } from '../tokens.js';
import { BREAK, CODE, NOTHING, SPACE } from './writer.js';

const each = (names: string, reading: string): [string, string][] =>
  [...wordSet(names)].map((name) => [name, reading]);

/** What is read in place of the whole element, for those that hold no prose. */
export const ELEMENT_READINGS: ReadonlyMap<string, string> = new Map([
  ...each('pre xmp', BREAK),
  ...each('script style svg', SPACE),
  ...each('code kbd math samp tt var', CODE),
  // A ruby text spells out the word that it follows.
  ...each('rp rt', NOTHING),
]);

/** What is read in place of a tag. */
export const TAG_READINGS: ReadonlyMap<string, string> = new Map([
  ...each(
    `address article aside blockquote body br button caption center col colgroup datalist dd details
    dialog div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head
    header hgroup hr html iframe legend li main menu nav noscript ol optgroup option p pre search
    section select summary table tbody td template textarea tfoot th thead title tr ul xmp`,
    BREAK,
  ),
  ...each(
    `area audio base canvas code embed img input kbd label link map math meta meter object output
    param picture progress q samp script source style svg track tt var video`,
    SPACE,
  ),
  ...each(
    `a abbr acronym b bdi bdo big cite data del dfn em font i ins mark nobr rb rp rt ruby s small
    span strike strong sub sup time u wbr`,
    NOTHING,
  ),
]);

/** Those that are written with no value. */
export const BOOLEAN_ATTRIBUTES = wordSet(
  `allowfullscreen async autofocus autoplay checked contenteditable controls defer disabled download
  hidden itemscope loop multiple muted noshade novalidate nowrap open readonly required reversed
  scoped selected`,
);
