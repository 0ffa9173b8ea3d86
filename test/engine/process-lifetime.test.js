// However a program starts, uses threads or ends, polyseme neither crashes it nor holds it up.
import test from 'ava';
import { deepTest, fileWith, LIBRARY, node, quickModel } from '../support/index.js';

const { output } = await quickModel();
const opening = `const { load } = await import('${LIBRARY}'); const model = await load(${JSON.stringify(output)});`;
const busy = `${opening} const work = model.tag('The bank lent us the money. '.repeat(9).concat('A bank. ').repeat(2000));`;
const script = (code, ...flags) => node([...flags, '--input-type=module', '-e', code]);

test('a program that never closes its model still ends', async (t) => {
  t.like(
    await script(`${opening} console.log((await model.tag('A bank loan.')).spans[0].sense);`),
    { status: 0, stdout: 'money\n', stderr: '' },
  );
});

test('require works as well as import', async (t) => {
  t.is((await node(['-p', "typeof require('polyseme').load"])).stdout, 'function\n');
});

test('exiting in mid-call is clean', async (t) => {
  t.like(await script(`${busy} setTimeout(() => process.exit(0), 300);`), {
    status: 0,
    stderr: '',
  });
});

test('workers may load the model, and be terminated in mid-call', async (t) => {
  const worker = fileWith(
    'worker.mjs',
    `import { parentPort } from 'node:worker_threads'; ${busy} parentPort.postMessage('busy'); await work;`,
  );
  const code = `
    import { once } from 'node:events';
    import { setTimeout } from 'node:timers/promises';
    import { Worker } from 'node:worker_threads';
    for (let wave = 0; wave < 2; wave++) {
      await Promise.all([0, 40, 150, 400].map(async (delay) => {
        const worker = new Worker(${JSON.stringify(worker)}, { execArgv: [] });
        await once(worker, 'message');
        await setTimeout(delay);
        await worker.terminate();
      }));
    }
    console.log('done');`;
  t.like(await script(code), { status: 0, stdout: 'done\n', stderr: '' });
});

deepTest('memory stays flat over many calls, loads and closes', async (t) => {
  const code = `${opening}
    async function round() {
      for (let i = 0; i < 40; i++) await (await load(${JSON.stringify(output)})).close();
      for (let i = 0; i < 50; i++) await Promise.all(Array.from({ length: 400 }, (_, n) => model.tag('A bank ' + n)));
      gc();
      return process.memoryUsage().rss;
    }
    const sizes = [];
    for (let i = 0; i < 5; i++) sizes.push(await round());
    console.log((sizes[4] - sizes[1]) / 2 ** 20);`;
  const growth = Number((await script(code, '--expose-gc')).stdout || Number.NaN);
  t.true(growth < 100, `grew by ${growth} MiB`);
});
