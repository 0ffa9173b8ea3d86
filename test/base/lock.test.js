import { existsSync, utimesSync } from 'node:fs';
import test from 'ava';
import { lockFolder } from '../../dist/base/lock.js';
import { freshPath, node } from '../support/index.js';

const MODULE = new URL('../../dist/base/lock.js', import.meta.url).href;

test('a run whose lock was taken learns of it at once, and leaves the new lock alone', async (t) => {
  const folder = freshPath('work');
  const lock = await lockFolder(folder, 'out', 3000);
  await t.notThrowsAsync(lock.check());
  const { stderr } = await node([
    ...['--input-type=module', '-e'],
    `import { utimesSync } from 'node:fs';
    import { lockFolder } from '${MODULE}';
    utimesSync('${folder}.lock', 0, 0);
    await lockFolder('${folder}', 'out', 3000);
    process.kill(process.pid, 'SIGKILL');`,
  ]);
  t.is(stderr, '');
  await t.throwsAsync(lock.check(), {
    code: 'OUTPUT_EXISTS',
    message: /Another run is writing out/,
  });
  t.true(lock.signal.aborted);
  await lock.release();
  t.true(existsSync(`${folder}.lock`));

  utimesSync(`${folder}.lock`, 0, 0);
  await (await lockFolder(folder, 'out', 3000)).release();
  t.false(existsSync(`${folder}.lock`));
});
