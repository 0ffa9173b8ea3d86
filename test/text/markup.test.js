import test from 'ava';
import { proseOf } from '../../dist/text/markup.js';
import { isDeep } from '../support/index.js';

/** With `|` where a block ends, and `*` for code. */
const read = async (text) =>
  (await proseOf(text)).text
    .trim()
    .replaceAll('\ufffc', '*')
    .replace(/\s*\n\s*\n\s*/g, '|')
    .replace(/\s+/g, ' ');

const reads = (title, cases) =>
  test(title, async (t) => {
    for (const [text, prose] of cases) {
      t.is(await read(text), prose, text);
      t.is(await read(text.replaceAll('\n', '\r\n')), prose, `with CRLF: ${text}`);
    }
  });

reads('tags, attributes and comments are not read', [
  ['Fish &amp; chips<br/>to go', 'Fish & chips|to go'],
  ['<P CLASS=lead>One<p>Two <a href=/a?b=c title="x > <b>y</b>">three</a>.', 'One|Two three.'],
  ['<ul><li>cat</li><li>dog</li></ul><table><tr><td>hot<td nowrap>dog', 'cat|dog|hot|dog'],
  ['real\n  <b>\n  estate\n  </b>\n  agent', 'real estate agent'],
  ['a <!-- <p>note</p> --> bank<?php echo $x ?>', 'a bank'],
  ['<item><name>bank</name><my-icon size="2"/><![CDATA[loan]]></item>', 'bank loan'],
  ['<!DOCTYPE html>\n<title>Bank</title><span wide>a *b* `c`</span>', 'Bank|a *b* `c`'],
  ['<img alt="a bank"src="x.png"><input type=text disabled>loan', 'loan'],
]);

reads('a tag within a word leaves it whole, and one between words does not join them', [
  ['<b>B</b>ank, <a href="b">bank</a>s, ri<wbr>ver', 'Bank, banks, river'],
  ['<a href="/">home</a><a href="/a">about</a>', 'home about'],
  ['<span>Home</span><span>About</span>', 'Home About'],
  ['the 2<sup>nd</sup> bank<sup>a</sup>', 'the 2nd bank a'],
  ['<ruby>銀行<rp>(</rp><rt>ぎんこう</rt><rp>)</rp></ruby>へ', '銀行へ'],
]);

reads('scripts, styles and code are not read', [
  ['a<script>if (a<b) write("<p>`x`")</script> b<STYLE>p { color: red }</STYLE >', 'a b'],
  ['Call <code>open(<b>file</b>)</code> now<pre>\nlet x\n\n# y\n</pre>Done', 'Call * now|Done'],
  ['<script src="a.js"/>Hello <svg><text>x</text></svg>', 'Hello'],
  ['<html><p>Cut short<script>var bank = 1', 'Cut short'],
  ['The <script> tag runs code: <script>go()</script>', 'The tag runs code:'],
  ['The <script> tag runs code, and <style> does not.', 'The tag runs code, and does not.'],
  ['Write &lt;br&gt; here', 'Write * here'],
]);

reads('an entity reads as its character', [
  ['don&#39;t, don&#x2019;t, caf&eacute;, &#128512;', "don't, don’t, café, 😀"],
  ['real&nbsp;estate &amp co, it&amp;#39;s R&amp;D; x &lt; y', "real estate & co, it's R&D; x < y"],
]);

reads("Markdown's marks, code and targets are not read", [
  ['_Big_ **river** ***bank***s ~~old~~ \\*new\\*', 'Big river banks old *new*'],
  ['Run `npm test`, ``a ` b`` or `` `x` ``, and `<b>` too', 'Run *, * or *, and * too'],
  ['See the [guide](docs/a_(b).md "Title") or ![a bank](b.png).', 'See the guide or a bank .'],
  ['[![Build](a.svg)](b) [one](a)[two](b)', 'Build one two'],
  ['The [guide][Ref] [sic]\n\n[ref]: docs/install.md "Title"\n', 'The guide [sic]'],
  ['Mail <me@example.org> or <https://example.org/bank>', 'Mail * or *'],
  ['A bank[^note] here\n\n[^note]: The river side.', 'A bank here|: The river side.'],
  ['\ufeff---\ntitle: Bank\ntags: [a]\n---\nText', 'Text'],
  ['+++\ntitle = "Bank"\n+++\nText', 'Text'],
  ['Do:\n```js\nlet a\n\n# b\n```\nthen\n~~~\nc\n~~~\nend', 'Do:|then|end'],
  ['1. Do:\n   ````md\n   ```\n   a\n   ````\n2. End', 'Do:|End'],
  ['1.  Do\n    ```\n    a\n    ```\n    and then this', 'Do|and then this'],
  ['> Do:\n> ```\n> a\n> ```\n> End', 'Do:|End'],
  ['Cut short:\n```python\nimport os', 'Cut short:'],
  ['```\nlet a```\nTry ```b c``` now', 'Try * now'],
  ['# Use\n\n    npm install\n\nNote\n\n    It is *slow*.', 'Use|Note|It is slow.'],
  ['<details><summary>More</summary>\nA [link](a.md)\n</details>', 'More|A link'],
]);

reads("Markdown's blocks end a sentence", [
  ['# Hot #\ndog\n\nRiver\n===\nbank', 'Hot|dog|River|bank'],
  ['- hot\n- [x] dog\n  food\n  1. cat', 'hot|dog food|cat'],
  ['| hot | dog |\n|---|:-:|\n| cat | fish |', 'hot|dog|cat|fish'],
  ['hot | dog\n--- | ---\ncat | fish\nsea | bass', 'hot|dog|cat|fish|sea|bass'],
  ['> real\n> estate\n>\n> <b>agent</b>', 'real estate|agent'],
]);

const PLAIN = [
  'if a < b and c > d, or a <b and c> d, or x<y, then i<n; j>0',
  'I <3 you </3, AT&T; R&D; and Q&A at ?a=1&copy=2',
  'Press <Enter>, <Select> or <Ctrl>+C, and type <your name> in a List<String>',
  'A <script without an end, and <!-- no end either',
  'Text.\n\n    An indented paragraph of a book\n    that goes on\n\n\tAnd another',
  "`` Stop , '' he said . `` Who said ` go ' or ` run ' ? ''",
  "``Stop,'' he said, ``and wait.'' The `old' and `new' banks, `a'/`b'",
  '``We are going,`` he said. I don`t think it`s here',
  '2*width*height, 5 * 3 * 2, snake_case_name, f*ck this sh*t',
  '[Verse][Chorus] he said [sic] matrix[row][column]',
  '[John]: hello',
  'It was the end\n- or so he thought - of the day',
];

test('what only looks like markup is left as it is', async (t) => {
  for (const text of PLAIN) {
    t.deepEqual(await proseOf(text), { text, edits: [] });
    const amid = (await proseOf(`<i>a</i> **b**\n\n${text}\n\n<b>c</b>`)).text;
    if (!text.includes('\n- ')) t.is(amid, `a b\n\n${text}\n\nc`);
  }
});

test('the prose between rules is kept', async (t) => {
  for (const text of [
    'One\n~~~~~~~~\nriver bank\n~~~~~~~~\nTwo',
    'One\n\n~~~\n\nriver bank\n\n~~~\n\nTwo',
    '~~~ One ~~~\nriver bank\n~~~\nTwo',
    '---\nA river bank\n---\nTwo',
    'Try ```\nlet a\n```\nriver bank',
  ])
    t.regex(await read(text), /river bank/);
});

test('a block of any length is read as a short one', async (t) => {
  const many = (line) => line.repeat(3000);
  t.is(await read(`a\n\`\`\`\n${many('code\n\n')}\`\`\`\nb`), 'a|b');
  t.is(await read(`a<img src="data:${many('bank+/AA')}">b`), 'a b');
  t.is(await read(`|a|b|\n|-|-|\n${many('|hot|dog|\n')}`), `a|b${many('|hot|dog')}`);
  t.is(await read(many('A [bank](x.md) `y`. ')), many('A bank *. ').trim());
});

const HOSTILE = [
  ...[
    '<',
    '<a ',
    '<a x="',
    '<a/x=',
    '<a x=v" y="',
    '<b>',
    '</b>',
    '<!--',
    '<?a',
    'a <code>',
    '<pre>a',
  ],
  ...['&', '&amp;', '&lt;a b=', '<![if ', '<p> ', ' ', '\n', '`a``', '```\n', '~~~a\n', '`'],
  ...['[', '[a](', '[a]: ', '*', '*a_ ', '>', '- ', '- a\n', '|a', '|-\n', '![', '#', '\t'],
];

test.serial('hostile text takes linear time, and leaves the event loop its turns', async (t) => {
  const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
  const chars = isDeep ? 2 ** 22 : 2 ** 17;
  for (const unit of HOSTILE) {
    const text = `# <i>a</i>\n${unit.repeat(chars / unit.length)}</code>`;
    let [last, longest] = [cpuMs(), 0];
    const began = last;
    const turn = () => {
      longest = Math.max(longest, cpuMs() - last);
      last = cpuMs();
    };
    const timer = setInterval(turn, 1);
    await proseOf(text);
    clearInterval(timer);
    turn();
    t.true(last - began < chars / 40, `${unit}: ${last - began} ms in all`);
    t.true(longest < 500, `${unit}: ${longest} ms in one turn`);
  }
});
