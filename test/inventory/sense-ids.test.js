import test from 'ava';
import { senseNamed, standardId } from '../../dist/inventory/sense-ids.js';

test("writes other tools' spellings of an id as polyseme does", (t) => {
  for (const [theirs, ours] of [
    ['huge%3:00:01:large:00', 'huge%5:00:01:large:00'],
    ['large%3:00:00::', 'large%3:00:00::'],
    ['01387319-s', '01387319-a'],
    ['wn:02012849n', '02012849-n'],
    ['oewn-crane__1.05.00..', 'crane%1:05:00::'],
    ['oewn-a.m.__4.02.00..', 'a.m.%4:02:00::'],
    ['oewn-bull-ap-s_eye__1.06.00..', "bull's_eye%1:06:00::"],
    ['oewn-bull-apos-s--eye__1.15.00..', "bull's-eye%1:15:00::"],
    ['oewn-amiable__5.00.00.good-natured.00', 'amiable%5:00:00:good-natured:00'],
    // Its offsets are not those of WordNet 3.0.
    ['oewn-02012849-n', 'oewn-02012849-n'],
    ['My-Sense', 'My-Sense'],
  ])
    t.is(standardId(theirs), ours);
});

test('finds the sense that a label names, whichever side is in another spelling', (t) => {
  const senses = [
    { id: null, synset: '02012849-n' },
    { id: 'Big', synset: '01387319-a' },
    { id: 'big' },
    { id: 'oewn-crane__1.05.00..' },
  ];
  const labels = ['big', ' BIG ', '01387319-S', 'crane%1:05:00::', '02012849-n', ''];
  t.deepEqual(
    labels.map((label) => senseNamed(label, senses)),
    [2, 1, 1, 3, -1, -1],
  );
});
