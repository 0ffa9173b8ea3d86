import { answerOrders } from '../base/threads.js';
import { digest } from './digest.js';

answerOrders(
  (order: Parameters<typeof digest>) => digest(...order),
  ({ tables }) => (tables ? [tables.slots.buffer] : []),
);
