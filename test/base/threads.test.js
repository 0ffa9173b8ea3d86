import { pathToFileURL } from 'node:url';
import test from 'ava';
import { Thread } from '../../dist/base/threads.js';
import { fileWith } from '../support/index.js';

test('a thread is told of a cancelled order, and goes on to others', async (t) => {
  const script = `import { once } from 'node:events';
    import { answerOrders } from '${import.meta.resolve('../../dist/base/threads.js')}';
    let cancelled;
    answerOrders(async (order, signal) => {
      if (order === 'wait') cancelled = once(signal, 'abort');
      await cancelled;
      return order;
    });`;
  const thread = new Thread(pathToFileURL(fileWith('thread.mjs', script)));
  t.teardown(() => thread.close());
  const cancel = new AbortController();
  const [first, second] = [thread.ask('wait', cancel.signal), thread.ask('next')];
  cancel.abort(new Error('Enough.'));
  await t.throwsAsync(first, { message: 'Enough.' });
  t.is(await second, 'next');
});
