import type { Usage } from '../analyser.js';
import { joinUsage } from '../context.js';
import { type Morpheme, parse } from './dictionary.js';
import type { Ipadic } from './ipadic.js';

/** What follows a word in a text: its ending, and all the rest. */
type Tail = [ending: string, after: string];

/** A verb's stems, named for what follows: 書く, 書か(ない), 書き(ます), 書い(た)… */
const STEMS = [
  'plain',
  'negative',
  'polite',
  'past',
  'conditional',
  'imperative',
  'volitional',
  'passive',
  'causative',
] as const;
type Stem = (typeof STEMS)[number];

// An ending for each stem. What stands after + belongs to the next token, and ゛ voices that token.
const PARADIGMS: Record<string, string> = {
  う: 'う わ い っ え え お わ わ',
  く: 'く か き い け け こ か か',
  行く: 'く か き っ け け こ か か',
  ぐ: 'ぐ が ぎ い+゛ げ げ ご が が',
  す: 'す さ し し せ せ そ さ さ',
  つ: 'つ た ち っ て て と た た',
  ぬ: 'ぬ な に ん+゛ ね ね の な な',
  ぶ: 'ぶ ば び ん+゛ べ べ ぼ ば ば',
  む: 'む ま み ん+゛ め め も ま ま',
  る: 'る ら り っ れ れ ろ ら ら',
  一段: 'る + + + れ ろ よ +ら +さ',
  くる: 'くる こ き き くれ こい こよ こ+ら こ+さ',
  する: 'する し し し すれ しろ しよ さ さ',
};

// Not たい, たがる or たまえ, which follow the polite stem.
const PAST_OR_TE = /^(?:た(?![いくま]|かっ|けれ|が[らりるれっ])|て|ちゃ)/;
const voiced = (kana: string): string => 'だでじ'['たてち'.indexOf(kana)]!;
const unvoiced = (kana: string): string => 'たてち'['だでじ'.indexOf(kana)]!;

// The same grammar for an い-adjective and for a な-adjective: 高かった and 静かだった.
const ADJECTIVE_ENDINGS: [i: string, na: string, following: RegExp][] = [
  ['かっ', 'だっ', /^た/],
  ['く', 'では', /^な[いかくけ]/],
  ['く+て', 'で', /^(?![すしあは])/],
  ['けれ', 'なら', /^ば/],
  ['く', 'に', /^/],
  ['い', '', /^(?:です|でしょ|だろ)/],
  ['い', 'だ', /^(?:[がとけし。！？、」]|から|$)/],
  ['い', 'な', /^/],
];

/** Puts a lemma in a usage's place, conjugated as the text around it demands. */
export function substitute(usage: Usage, lemma: string, ipadic: Ipadic): Usage {
  const { text, start, end } = usage;
  const morphemes = parse(text, ipadic);
  const place = morphemes.findIndex((morpheme) => morpheme.end === end);
  const old = morphemes[place];
  const next = morphemes[place + 1];
  const head = parse(lemma, ipadic).at(-1);
  const join = (stem: string, [ending, after]: Tail): Usage =>
    joinUsage(text.slice(0, start), stem + ending, after);
  const unchanged = join(lemma, ['', text.slice(end)]);
  if (!old || !head) return unchanged;

  const isVerb = head.tag === '動詞' && head.form === '基本形';
  const isAdjective = head.tag === '形容詞' && head.form === '基本形';
  // A verbal noun takes する to be a verb, and a true verb does without it.
  const oldVerb = isVerb && old.tag === '名詞' && next?.base === 'する' ? next : old;
  if (oldVerb.tag === '動詞' && (isVerb || head.tag === '名詞')) {
    const paradigm = isVerb ? paradigmOf(head) : 'する';
    const [ending, after] = verbTail(paradigm, oldVerb, text.slice(oldVerb.end));
    if (!isVerb) return join(lemma, ['', ending + after]);
    return join(lemma.slice(0, -PARADIGMS[paradigm]!.indexOf(' ')), [ending, after]);
  }
  if (old.tag === '形容詞') {
    const stemEnd = old.start + old.base.length - 1;
    const ending = text.slice(stemEnd, end);
    const after = text.slice(end);
    if (isAdjective) return join(lemma.slice(0, -1), [ending, after]);
    return join(lemma, ['', asNaAdjective(ending + after)]);
  }
  if (isAdjective && old.subtag === '形容動詞語幹')
    return join(lemma.slice(0, -1), asIAdjective(text.slice(end)));
  return unchanged;
}

function paradigmOf({ base, conjugation }: Morpheme): string {
  // Alone, くる is read as the rare 繰る.
  if (base === 'くる' || conjugation === 'カ変・クル') return 'くる';
  if (conjugation.startsWith('五段・カ行促音便')) return '行く';
  if (conjugation.startsWith('五段')) return base.at(-1)!;
  if (conjugation.startsWith('サ変') && base.endsWith('する')) return 'する';
  // 来る is spelled as these are.
  return base.endsWith('る') || !PARADIGMS[base.at(-1)!] ? '一段' : base.at(-1)!;
}

function verbTail(paradigm: string, old: Morpheme, following: string): Tail {
  const [stem, after] = stemOf(old, following);
  const [ending = '', opening = ''] =
    PARADIGMS[paradigm]!.split(' ')[STEMS.indexOf(stem)]!.split('+');
  return [ending, opening === '゛' ? after.replace(/^[たてち]/, voiced) : opening + after];
}

/** Also gives the following text, rid of what the old verb's paradigm added to it. */
function stemOf({ form }: Morpheme, after: string): [Stem, string] {
  if (form === '未然ウ接続') return ['volitional', after];
  if (form.startsWith('未然')) {
    if (/^ら?れ/.test(after)) return ['passive', after.replace(/^ら/, '')];
    if (/^さ?せ/.test(after)) return ['causative', after.replace(/^さ/, '')];
    return ['negative', after];
  }
  if (form === '連用タ接続') return ['past', after.replace(/^[だでじ]/, unvoiced)];
  if (form.startsWith('連用')) return [PAST_OR_TE.test(after) ? 'past' : 'polite', after];
  if (form === '仮定形') return ['conditional', after];
  return [form.startsWith('命令') ? 'imperative' : 'plain', after];
}

function asNaAdjective(tail: string): string {
  for (const [i, na, following] of ADJECTIVE_ENDINGS) {
    const ending = i.replace('+', '');
    const after = tail.slice(ending.length);
    if (tail.startsWith(ending) && following.test(after)) return na + after;
  }
  return tail;
}

function asIAdjective(tail: string): Tail {
  for (const [i, na, following] of ADJECTIVE_ENDINGS) {
    const after = tail.slice(na.length);
    const [ending = '', opening = ''] = i.split('+');
    if (tail.startsWith(na) && following.test(after)) return [ending, opening + after];
  }
  return /^(?:さ|そう|すぎ)/.test(tail) ? ['', tail] : ['い', tail];
}
