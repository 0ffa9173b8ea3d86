import { answerOrders } from '../base/threads.js';
import { compileTokenizer } from './compile.js';

answerOrders(
  (order: Parameters<typeof compileTokenizer>) => compileTokenizer(...order),
  ({ tables }) => (tables ? [tables.slots.buffer] : []),
);
